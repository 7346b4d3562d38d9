// What became of each error of a run, and the summary as it was written.
/** @import { Run } from './types.js' */
import { attemptBadge } from './badges.js';
import { el, empty, fold, postLink } from './dom.js';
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
    const why = attempt.verdict?.reasons?.[0]?.text ?? attempt.ruling?.label;
    return el('li', {},
      attemptBadge(run, attempt, going && attempt === run.attempts.at(-1)),
      el('div', 'grow', el('a', { className: 'title', href: `#/runs/${run.id}/${partOf(attempt)}` }, attempt.title || attempt.task), el('p', 'quiet clamp', dotted(attempt.task, why)),
        el('p', 'quiet cluster', attempt.merge_request && postLink(attempt.merge_request, 'Merge request'), attempt.issue && postLink(attempt.issue, 'Issue'))));
  });
  if (!rows.length && !run.summary) return [empty(going ? 'No error has been chosen yet.' : 'The run was killed before it could write a summary.')];
  return [el('ul', 'rows outcomes', rows), run.summary && fold(`summary ${run.id}`, 'The whole summary', el('pre', {}, run.summary), !rows.length || run.status === 'failed')];
}
