// What became of each error of a run, and the summary as it was written.
/** @import { Run } from './types.js' */
import { attemptBadge } from './badges.js';
import { el, empty, folded } from './dom.js';
import { dotted } from './format.js';

/**
 * Names an attempt in the address.
 * @param {{project?: string, task?: string}} scope
 */
export const partOf = ({ project = '', task = '' }) => `${encodeURIComponent(project)}/${encodeURIComponent(task)}`;

/** @param {Run} run */
export function runSummary(run) {
  const going = run.status === 'running';
  const rows = run.attempts.map((attempt) => {
    const why = attempt.verdict?.proven ? 'Proven by a new test' : attempt.verdict?.reasons?.[0]?.text;
    return el('li', {},
      attemptBadge(attempt, going && attempt === run.attempts.at(-1)),
      el('div', 'grow', el('a', { className: 'title', href: `#/runs/${run.id}/${partOf(attempt)}` }, attempt.title || attempt.task), el('p', 'quiet clamp', dotted(attempt.task, why))));
  });
  if (!rows.length && !run.summary) return [empty(going ? 'No error has been chosen yet.' : 'The run was killed before it could write a summary.')];
  return [el('ul', 'rows outcomes', rows), run.summary && folded('The whole summary', run.summary, !rows.length || run.status === 'failed')];
}
