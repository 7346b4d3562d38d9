// The runs over time, as a chart and as a list.
/** @import { Run } from './types.js' */
import { badge, dryBadge, marksOf, statusBadge } from './badges.js';
import { chart } from './chart.js';
import { card, el, empty, fold } from './dom.js';
import { count, dollars, dotted, moment } from './format.js';

const listed = 5;

/** @param {Run[]} runs newest first */
export function historyCard(runs) {
  if (!runs.length) return card('Runs', null, empty('Each run’s outcomes and cost will be charted here.'));
  const total = runs.reduce((sum, run) => sum + run.cost_usd, 0);
  return card('Runs', el('span', 'quiet', `${dollars(total)} for ${count(runs.length, 'run')}`),
    chart(runs.toReversed()),
    el('ul', 'rows', runs.slice(0, listed).map(row)),
    runs.length > listed && fold('runs', 'Earlier runs', el('ul', 'rows', runs.slice(listed).map(row))));
}

/** @param {Run} run */
function row(run) {
  const marks = marksOf(run);
  return el('li', {},
    el('div', 'grow', el('a', { className: 'title', href: `#/runs/${run.id}` }, `Run ${run.id}`), el('p', 'quiet', dotted(moment(run.started), dollars(run.cost_usd)))),
    el('span', 'cluster end', dryBadge(run), marks.map((mark) => badge(...mark)), (run.status !== 'finished' || !marks.length) && statusBadge(run)));
}
