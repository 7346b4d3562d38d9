// The view of one run, live or replayed: its heading, and a tab for each attempt.
/** @import { Run, Scope, Site, View } from './types.js' */
import { attemptBadge, badge } from './badges.js';
import { el, fill, loading, trouble } from './dom.js';
import { runHeading } from './heading.js';
import { attemptPanes, overviewPanes } from './panes.js';
import { follower } from './stream.js';
import { partOf } from './summary.js';

const overview = 'overview';

/**
 * @param {Site} site
 * @param {number} id
 * @returns {View}
 */
export function runView(site, id) {
  const single = Boolean(site.only_run);
  const heading = runHeading(id, single);
  const [alerts, tabs, stage] = [el('div', 'alerts'), el('nav', { className: 'tabs', ariaLabel: 'Parts of the run', hidden: single }), el('div', 'stage', loading('Loading the run…'))];

  /** @type {Map<string, {panes: ReturnType<typeof attemptPanes>, tab: HTMLElement, name: string}>} */
  const parts = new Map();
  /** @type {Run | undefined} */
  let run;
  /**
   * Without a part that the reader chose, the view follows the work.
   * @type {string | undefined}
   */
  let chosen;
  let [working, newest, asking, drawing] = [overview, overview, '', false];

  /** @param {Scope} scope */
  const keyOf = (scope) => (single ? 'fix' : scope.task ? partOf(scope) : overview);

  /** @param {Scope} scope */
  function part(scope) {
    const key = keyOf(scope);
    let found = parts.get(key);
    if (!found) {
      const tab = el('a', { href: `#/runs/${id}/${key}` });
      found = { panes: key === overview ? overviewPanes(id) : attemptPanes(id, key, single), tab, name: scope.task || 'Overview' };
      parts.set(key, found);
      tabs.append(tab);
    }
    return found;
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
    if (!run || !stage.isConnected) return;
    const [shown, going] = [current(run), run.status === 'running'];
    for (const [key, { panes, tab, name }] of parts) {
      const attempt = run.attempts.find((candidate) => keyOf(candidate) === key);
      tab.ariaCurrent = key === shown ? 'true' : null;
      fill(tab, name, key === asking ? badge('draft', 'Needs you') : key !== overview && attemptBadge(run, attempt, going && key === working));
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
  const follow = follower(id, single, {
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
    onLive(outputs) {
      parts.forEach(({ panes }, key) => panes.showLive(outputs.find((output) => keyOf(output) === key)?.text ?? ''));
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
  });
  return {
    element: el('div', {}, heading.element, alerts, tabs, stage),
    choose(key) {
      chosen = key;
      draw();
    },
    show(signal) {
      heading.tick(signal);
      follow(signal);
      draw();
    },
  };
}
