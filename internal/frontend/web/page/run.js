// The view of one run, live or replayed: its heading, and a tab for each attempt.
/** @import { Run, Site } from './types.js' */
import { attemptBadge, badge } from './badges.js';
import { el, fill, loading, trouble } from './dom.js';
import { runHeading } from './heading.js';
import { attemptPanes, overviewPanes } from './panes.js';
import { follow } from './stream.js';
import { partOf } from './summary.js';

const overview = 'overview';

/**
 * @param {HTMLElement} view
 * @param {Site} site
 * @param {number} id
 * @param {string | undefined} chosen the part that the reader chose; without one, the view follows the work
 * @param {AbortSignal} signal
 */
export function showRun(view, site, id, chosen, signal) {
  const single = Boolean(site.only_run);
  const heading = runHeading(id, single, signal);
  const [alerts, tabs, stage] = [el('div', 'alerts'), el('nav', { className: 'tabs', ariaLabel: 'Parts of the run', hidden: single }), el('div', 'stage', loading('Loading the run…'))];
  fill(view, heading.element, alerts, tabs, stage);

  /** @type {Map<string, {panes: ReturnType<typeof attemptPanes>, tab: HTMLElement, name: string}>} */
  const parts = new Map();
  /** @type {Run | undefined} */
  let run;
  let [working, newest, asking, drawing] = [overview, overview, '', false];

  /** @param {{project?: string, task?: string}} scope */
  const keyOf = (scope) => (single ? 'fix' : scope.task ? partOf(scope) : overview);

  /** @param {{project?: string, task?: string}} scope */
  function part(scope) {
    const key = keyOf(scope);
    let found = parts.get(key);
    if (!found) {
      const tab = el('button', { type: 'button', onclick: () => choose(key) });
      found = { panes: key === overview ? overviewPanes(id) : attemptPanes(id, single), tab, name: scope.task || 'Overview' };
      parts.set(key, found);
      tabs.append(tab);
    }
    return found;
  }

  /** @param {string} key */
  function choose(key) {
    chosen = key;
    history.replaceState(null, '', `#/runs/${id}/${key}`);
    draw();
  }

  /** @param {Run} now */
  function current(now) {
    if (single) return 'fix';
    if (chosen && parts.has(chosen)) return chosen;
    if (now.status === 'running') return newest;
    return parts.size === 2 ? [...parts.keys()][1] : overview;
  }

  function draw() {
    drawing = false;
    if (!run || signal.aborted) return;
    const [shown, going] = [current(run), run.status === 'running'];
    for (const [key, { panes, tab, name }] of parts) {
      const attempt = run.attempts.find((candidate) => keyOf(candidate) === key);
      tab.ariaCurrent = key === shown ? 'true' : null;
      fill(tab, name, key === asking ? badge('draft', 'Needs you') : key !== overview && attemptBadge(attempt, going && key === working));
      if (key !== shown) continue;
      panes.update(run, attempt);
      if (stage.firstChild !== panes.element) fill(stage, panes.element);
    }
    heading.update(run, Boolean(asking));
  }

  // A replay brings thousands of events at once.
  function drawSoon() {
    if (!drawing) setTimeout(draw, 30);
    drawing = true;
  }

  part({});
  follow(id, single, {
    onRun(now) {
      run = now;
      run.attempts.forEach(part);
      drawSoon();
    },
    onEvent(event) {
      working = keyOf(event);
      if (working !== overview) newest = working;
      if (event.kind === 'step') heading.setStep(event.text);
      if (event.kind === 'question') asking = working;
      if (event.kind === 'decision') asking = '';
      part(event).panes.add(event);
      drawSoon();
    },
    onEnd() {
      asking = '';
      parts.forEach(({ panes }) => panes.end());
      drawSoon();
    },
    onTrouble(failure) {
      fill(alerts, failure !== null && trouble(failure));
      if (failure && !run) fill(stage);
    },
  }, signal);
}
