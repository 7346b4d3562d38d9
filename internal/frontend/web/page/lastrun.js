// The summary of last night.
/** @import { Run } from './types.js' */
import { dryBadge, statusBadge } from './badges.js';
import { card, el, empty } from './dom.js';
import { dollars, dotted, moment } from './format.js';
import { runSummary } from './summary.js';

/** @param {Run[]} ended newest first */
export function lastRunCard(ended) {
  // A fix that someone started at noon does not push the night's summary away.
  const night = ended.find((run) => run.started_by === 'schedule');
  const run = night ?? ended.find((one) => !one.dry_run) ?? ended[0];
  if (!run) return card('Last night', null, empty('No run has ended yet. “Run now” does what a night would.'));
  const about = el('a', { href: `#/runs/${run.id}` }, dotted(`Run ${run.id}`, moment(run.started), dollars(run.cost_usd)));
  return card(night ? 'Last night' : 'Last run', el('span', 'cluster', dryBadge(run), run.status !== 'finished' && statusBadge(run), about), runSummary(run));
}
