// The words and colours of outcomes and statuses.
/** @import { Attempt, Outcome, Run } from './types.js' */
import { el } from './dom.js';

/** @type {Record<Outcome, string>} */
export const outcomeNames = { ready: 'Ready', draft: 'Draft', issue_only: 'Issue', skipped: 'Skipped', failed: 'Failed' };

const statusNames = { running: 'Running', finished: 'Finished', failed: 'Failed', interrupted: 'Stopped' };

/**
 * @param {string} tone
 * @param {string} text
 */
export const badge = (tone, text) => el('span', `badge ${tone}`, text);

/** @param {Outcome} outcome */
export const outcomeBadge = (outcome) => badge(outcome, outcomeNames[outcome]);

/** @param {Run} run */
export const statusBadge = (run) => badge(run.status, run.stopping ? 'Stopping' : statusNames[run.status]);

/**
 * @param {Attempt | undefined} attempt
 * @param {boolean} working
 */
export function attemptBadge(attempt, working) {
  if (attempt?.verdict) return outcomeBadge(attempt.verdict.outcome);
  return working ? badge('running', 'Working') : badge('skipped', 'Unfinished');
}

/** @param {Run} run */
export const outcomesOf = (run) => run.attempts.flatMap(({ verdict }) => (verdict ? [verdict.outcome] : []));
