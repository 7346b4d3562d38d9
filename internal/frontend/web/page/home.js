// The home view, which keeps itself current. What needs the reader comes first.
/** @import { Home, Site, View } from './types.js' */
import { actionButton, startRun } from './actions.js';
import { get } from './api.js';
import { backtestsCard } from './backtests.js';
import { describeCard } from './describe.js';
import { el, fill, loading, trouble } from './dom.js';
import { errorsCard } from './errors.js';
import { moment } from './format.js';
import { historyCard } from './history.js';
import { lastRunCard } from './lastrun.js';
import { needs, settledCard } from './needs.js';
import { statsCard } from './stats.js';

const refreshMilliseconds = 5000;

/**
 * @param {Site} site
 * @returns {View}
 */
export function homeView(site) {
  const [schedule, alerts, first, last, settled, history] = [el('p', 'quiet'), el('div', 'alerts'), el('div', 'stack', loading('Loading…')), el('div'), el('div'), el('div')];
  const [errors, stats, describe, backtests] = [errorsCard(site), statsCard(), describeCard(site), backtestsCard()];
  let drawn = '';
  let listedAfter = '';

  /** @param {Home} home */
  function draw(home) {
    const going = home.runs.find((run) => run.status === 'running');
    const ended = home.runs.filter((run) => run !== going);
    fill(schedule, home.next_run ? `The next run is on ${moment(home.next_run)}.` : 'Nothing runs until you start it.');
    fill(alerts, going && el('a', { className: 'going', href: `#/runs/${going.id}` },
      el('span', 'badge running', 'Running'), `${going.dry_run ? 'Dry run' : 'Run'} ${going.id} is going.`, el('b', {}, 'Watch it')));
    fill(first, needs(home));
    fill(last, lastRunCard(ended));
    fill(settled, settledCard(home.errors));
    fill(history, historyCard(home.runs));
    describe.settle(ended);
    stats.refresh();
    // Sentry is asked once, and again only when a run may have changed an error's state.
    const states = JSON.stringify([ended[0]?.id, home.errors]);
    if (listedAfter !== states) errors.refresh();
    listedAfter = states;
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
  return {
    element: el('div', {},
      el('div', 'heading', el('div', {}, el('h1', {}, site.projects?.join(', ')), schedule), actionButton('Run now', 'primary', () => startRun({}))),
      alerts,
      el('div', 'columns', el('div', 'stack', first, last, errors.element, describe.element), el('div', 'stack', settled, history, stats.element, backtests.element))),
    show(signal) {
      document.title = 'autofixd';
      refresh();
      backtests.refresh();
      const timer = setInterval(() => document.hidden || refresh(), refreshMilliseconds);
      signal.onabort = () => clearInterval(timer);
    },
  };
}
