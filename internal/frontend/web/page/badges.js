// The words and colours of outcomes, states and statuses.
/** @import { Attempt, Outcome, Run, Standing } from './types.js' */
import { el } from './dom.js';

/** @typedef {[tone: string, text: string]} Mark */

/** @type {Record<Outcome, string>} */
export const outcomeNames = { ready: 'Ready', draft: 'Draft', issue_only: 'Issue', skipped: 'Skipped', failed: 'Failed' };

/** @type {Mark} */
const unproven = ['draft', 'Not proven'];

const statusNames = { running: 'Running', finished: 'Finished', failed: 'Failed', interrupted: 'Stopped' };

/**
 * @param {string} tone
 * @param {string} text
 */
export const badge = (tone, text) => el('span', `badge ${tone}`, text);

/**
 * What waits is told by its verdict, which is what its reviewer needs.
 * @param {Standing} standing
 * @returns {Mark}
 */
function standingMark({ state, label, draft, proven }) {
  if (state !== 'waiting') return [state, label];
  if (draft) return ['draft', 'Draft'];
  return proven ? ['ready', 'Ready'] : unproven;
}

/** @param {Standing} standing */
export const standingBadge = (standing) => badge(...standingMark(standing));

/** @param {Run} run */
export function statusBadge(run) {
  if (run.status === 'interrupted' && !run.ended) return badge('failed', 'Killed');
  return badge(run.status, run.stopping ? 'Stopping' : statusNames[run.status]);
}

/** @param {Run} run */
export const dryBadge = (run) => run.dry_run && badge('dry', 'Dry run');

/**
 * What is so now of an attempt that has a verdict.
 * @param {Run} run
 * @param {Attempt} attempt
 * @returns {Mark | undefined}
 */
export function markOf(run, { verdict, standing }) {
  if (!verdict) return undefined;
  if (verdict.stopped) return ['interrupted', 'Stopped'];
  if (run.dry_run) return ['dry', `${outcomeNames[verdict.outcome]} (dry run)`];
  if (standing) return standingMark(standing);
  return verdict.outcome === 'ready' && !verdict.proven ? unproven : [verdict.outcome, outcomeNames[verdict.outcome]];
}

/**
 * @param {Run} run
 * @param {Attempt | undefined} attempt
 * @param {boolean} working
 */
export function attemptBadge(run, attempt, working) {
  const mark = attempt && markOf(run, attempt);
  if (mark) return badge(...mark);
  if (working) return badge('running', 'Working');
  // A merge request that was only looked at has events and no attempt.
  return (attempt || run.status === 'interrupted') && badge('skipped', 'Unfinished');
}

/**
 * A dry run has no outcome that counts.
 * @param {Run} run
 */
export const marksOf = (run) => (run.dry_run ? [] : run.attempts.map((attempt) => markOf(run, attempt)).filter((mark) => mark !== undefined));
