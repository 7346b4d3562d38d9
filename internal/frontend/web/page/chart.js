// Two bar charts on one axis of runs: outcomes, and cost.
/** @import { Run } from './types.js' */
import { marksOf } from './badges.js';
import { el } from './dom.js';
import { count, day, dollars, dotted, moment } from './format.js';

/** @param {Run[]} runs oldest first */
export function chart(runs) {
  const most = Math.max(3, ...runs.map((run) => marksOf(run).length));
  const dearest = Math.max(...runs.map((run) => run.cost_usd));
  const columns = runs.map((run) => {
    const marks = marksOf(run);
    const label = dotted(`${run.dry_run ? 'Dry run' : 'Run'} ${run.id}`, moment(run.started), marks.map(([, text]) => text).join(', ') || run.status, dollars(run.cost_usd));
    const blocks = marks.length ? marks.map(([tone]) => bar(tone, 1 / most)) : [bar(run.status === 'failed' ? 'failed' : 'skipped', 0)];
    // The list below has the same links, so the keyboard need not pass these.
    return el('a', { href: `#/runs/${run.id}`, title: label, ariaLabel: label, tabIndex: -1 },
      el('span', 'plot', blocks), el('span', 'plot', bar('cost', dearest ? run.cost_usd / dearest : 0)));
  });
  const legend = [...new Map(runs.flatMap(marksOf)), ['cost', 'Cost']].map(([tone, name]) => el('span', `key ${tone}`, name));
  return el('figure', 'chart',
    el('div', 'axis', el('span', {}, count(most, 'error')), el('span', {}, dollars(dearest))),
    el('div', 'bars', columns),
    el('div', 'span', el('span', {}, day(runs[0].started)), el('span', {}, day(runs[runs.length - 1].started))),
    el('figcaption', 'cluster', legend));
}

/**
 * @param {string} tone
 * @param {number} share of the plot's height
 */
function bar(tone, share) {
  const element = el('i', tone);
  element.style.height = `${share * 100}%`;
  return element;
}
