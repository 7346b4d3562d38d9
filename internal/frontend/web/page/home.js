// The home view, which keeps itself current.
/** @import { Home, Site } from './types.js' */
import { actionButton, startRun } from './actions.js';
import { get } from './api.js';
import { describeCard } from './describe.js';
import { el, fill, loading, trouble } from './dom.js';
import { errorsCard } from './errors.js';
import { moment } from './format.js';
import { historyCard } from './history.js';
import { lastRunCard } from './lastrun.js';
import { statsCard } from './stats.js';
import { waitingCard } from './waiting.js';

const refreshMilliseconds = 5000;

/**
 * @param {HTMLElement} view
 * @param {Site} site
 * @param {AbortSignal} signal
 */
export function showHome(view, site, signal) {
  document.title = 'autofixd';
  const [schedule, alerts, last, waiting, history] = [el('p', 'quiet'), el('div', 'alerts'), el('div', {}, loading('Loading…')), el('div'), el('div')];
  const errors = errorsCard(site);
  const stats = statsCard();
  fill(view,
    el('div', 'heading', el('div', {}, el('h1', {}, site.projects?.join(', ')), schedule), actionButton('Run now', 'primary', () => startRun({}))),
    alerts,
    el('div', 'columns', el('div', 'stack', last, errors.element, describeCard(site), stats.element), el('div', 'stack', waiting, history)));

  let drawn = '';
  /** @type {number | undefined} */
  let lastEnded;
  /** @param {Home} home */
  function draw(home) {
    const going = home.runs.find((run) => run.status === 'running');
    const ended = home.runs.filter((run) => run !== going);
    const focused = document.activeElement?.getAttribute('href');
    fill(schedule, home.next_run ? `The next run is on ${moment(home.next_run)}.` : 'Nothing runs until you start it.');
    fill(alerts, going && el('a', { className: 'going', href: `#/runs/${going.id}` }, el('span', 'badge running', 'Running'), `Run ${going.id} is going.`, el('b', {}, 'Watch it')));
    fill(last, lastRunCard(ended));
    fill(waiting, waitingCard(home.waiting));
    fill(history, historyCard(home.runs));
    stats.refresh();
    [...view.querySelectorAll('a')].find((link) => link.getAttribute('href') === focused)?.focus({ preventScroll: true });
    // Sentry is asked once, and again only when a run may have handled an error.
    if (lastEnded !== (ended[0]?.id ?? 0)) errors.refresh();
    lastEnded = ended[0]?.id ?? 0;
  }
  async function refresh() {
    try {
      const home = await get('home');
      if (JSON.stringify(home) !== drawn) draw(home);
      drawn = JSON.stringify(home);
    } catch (failure) {
      fill(alerts, trouble(failure));
      drawn = '';
    }
  }
  refresh();
  const timer = setInterval(() => document.hidden || refresh(), refreshMilliseconds);
  signal.onabort = () => clearInterval(timer);
}
