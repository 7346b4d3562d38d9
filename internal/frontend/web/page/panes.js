// The three columns of an attempt, and of the work around the attempts.
/** @import { Attempt, Run, RunEvent } from './types.js' */
import { changes } from './changes.js';
import { card, el, fill } from './dom.js';
import { report } from './report.js';
import { runSummary } from './summary.js';
import { terminal } from './terminal.js';
import { turns } from './turns.js';
import { verdictCard } from './verdict.js';

/**
 * @typedef {object} Panes
 * @property {HTMLElement} element
 * @property {(event: RunEvent) => void} add
 * @property {(run: Run, attempt?: Attempt) => void} update is called while the panes are shown
 * @property {(output: string) => void} showLive
 * @property {() => void} end
 */

/**
 * @param {number} id
 * @param {string} key
 * @param {boolean} single
 * @returns {Panes}
 */
export function attemptPanes(id, key, single) {
  const [log, calls, change, verdict, bug] = [terminal(id), turns(), changes(`${id}/${key}`), el('div', 'alerts'), el('div')];
  let drawn = '';
  return {
    element: el('div', {}, verdict, el('div', 'panes', el('div', 'stack side', bug, calls.element), log.element, change.element)),
    add: (event) => [log, calls, change].forEach((pane) => pane.add(event)),
    update(run, attempt) {
      const now = JSON.stringify([run.status, attempt]);
      if (now !== drawn) {
        fill(bug, report(attempt));
        fill(verdict, attempt?.ruling && verdictCard(run, attempt, attempt.ruling, !single && run.status !== 'running'));
      }
      drawn = now;
      change.draw(run.status !== 'running' || Boolean(attempt?.verdict), attempt?.ruling?.unchecked ?? true, attempt?.ruling ? attempt.patch : '');
    },
    showLive: log.showLive,
    end: log.end,
  };
}

/**
 * @param {number} id
 * @returns {Panes}
 */
export function overviewPanes(id) {
  const [log, calls, summary] = [terminal(id), turns(), el('div')];
  let drawn = '';
  return {
    element: el('div', 'panes overview', el('div', 'stack side', summary, calls.element), log.element),
    add: (event) => [log, calls].forEach((pane) => pane.add(event)),
    update(run) {
      const now = JSON.stringify([run.status, run.attempts]);
      if (now !== drawn) fill(summary, card('Summary', null, runSummary(run)));
      drawn = now;
    },
    showLive: log.showLive,
    end: log.end,
  };
}
