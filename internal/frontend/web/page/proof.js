// What autofixd saw when it ran the checks itself.
/** @import { Evidence, Tally } from './types.js' */
import { el, folded } from './dom.js';

/** @param {Evidence} evidence */
export function proof(evidence) {
  const { checks, new_tests: tests, suite_before: before, suite_after: after } = evidence;
  if (!checks?.length && !tests?.length) return null;
  return el('div', 'proof',
    el('table', {},
      el('thead', {}, el('tr', {}, ['Checked by autofixd', 'Without the fix', 'With it'].map((name) => el('th', { scope: 'col' }, name)))),
      el('tbody', {},
        tests?.map((test) => row('new test', test.name, test.before, test.after)),
        checks?.map((check) => row(check.name, check.command, check.before, check.after)),
        (before || after) && row('whole suite', '', tally(before), tally(after)))),
    evidence.failure && folded(evidence.shows_error ? 'Without the fix, the new test shows the production error' : 'How the new test fails without the fix', evidence.failure),
    evidence.reproduce && folded('See it for yourself', evidence.reproduce),
    evidence.refusal && el('p', {}, evidence.refusal),
    evidence.already_red?.length && folded('Tests that failed already', evidence.already_red.join('\n')),
    evidence.flaky?.length && folded('Flaky tests', evidence.flaky.join('\n')));
}

/**
 * @param {string} kind
 * @param {string} name
 * @param {...string} statuses
 */
function row(kind, name, ...statuses) {
  return el('tr', {}, el('th', { scope: 'row' }, el('span', 'quiet', `${kind} `), el('code', {}, name)),
    statuses.map((status) => el('td', { passes: 'good', fails: 'bad' }[status] ?? '', status)));
}

/** @param {Tally | null} suite */
function tally(suite) {
  if (!suite) return 'not run';
  return [`${suite.passed} passed`, suite.failed && `${suite.failed} failed`, suite.skipped && `${suite.skipped} skipped`].filter(Boolean).join(', ');
}
