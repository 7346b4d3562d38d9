// What `autofixd backtest` found: each case, beside the fix that was really made.
/** @import { Backtest, BacktestCase, Site, View } from './types.js' */
import { get } from './api.js';
import { badge, outcomeNames } from './badges.js';
import { diffFiles } from './diff.js';
import { card, el, empty, fill, loading, trouble } from './dom.js';
import { count, dollars, dotted, moment } from './format.js';

/** @returns {Promise<Backtest[]>} */
const list = async () => (await get('backtests')).backtests;

/** The latest one's totals, for Home. It is left out until there is one. */
export function backtestsCard() {
  const element = el('div', { hidden: true });
  async function refresh() {
    const [latest] = await list().catch(() => []);
    element.hidden = !latest;
    if (latest) fill(element, card('Backtest', el('a', { href: '#/backtests' }, 'See each case'), el('p', 'report prose', latest.totals)));
  }
  return { element, refresh };
}

/**
 * @param {Site} site
 * @returns {View}
 */
export function backtestsView(site) {
  const body = el('div', 'stack', loading('Loading…'));
  let drawn = '';
  return {
    element: el('div', {}, el('div', 'heading', el('div', 'cluster', !site.only_backtests && el('a', { className: 'back', href: '#/' }, 'Home'), el('h1', {}, 'Backtests'))), body),
    async show() {
      document.title = 'Backtests · autofixd';
      try {
        const all = await list();
        if (JSON.stringify(all) !== drawn) fill(body, all.length ? all.map(backtestCard) : empty('Run “autofixd backtest” in a checkout, and its cases will be here.'));
        drawn = JSON.stringify(all);
      } catch (failure) {
        fill(body, trouble(failure));
        drawn = '';
      }
    },
  };
}

/** @param {Backtest} backtest */
function backtestCard(backtest) {
  const cases = backtest.cases.toSorted((a, b) => Number(Boolean(a.skipped)) - Number(Boolean(b.skipped)));
  return card(backtest.name, el('span', 'quiet', moment(backtest.ended)), el('p', 'report prose', backtest.totals), cases.map((one) => caseFold(backtest, one)));
}

/**
 * @param {Backtest} backtest
 * @param {BacktestCase} one
 */
function caseFold({ name, upstream }, one) {
  const sides = el('div', 'sides', !one.skipped && loading('Loading…'));
  const measured = !upstream && !one.skipped;
  /** @type {(title: string, patch: string) => HTMLElement} */
  const side = (title, patch) => card(title, null, patch ? diffFiles(`${name} ${one.commit} ${title}`, patch) : empty('Nothing was changed.'));
  async function load() {
    try {
      const { fix, real } = await get(`backtests/${encodeURIComponent(name)}/${one.commit}`);
      fill(sides, !upstream && side('autofixd’s fix', fix), side('The real fix', real));
    } catch (failure) {
      fill(sides, trouble(failure));
    }
  }
  const details = el('details', 'case',
    el('summary', {},
      el('span', 'grow', el('span', 'title', one.subject), el('span', 'quiet', ` ${dotted(one.commit.slice(0, 10), measured && count(one.turns, 'turn'), measured && dollars(one.cost_usd))}`)),
      measured && badge(one.right ? 'ready' : 'failed', one.right ? 'Right' : 'Not right'), badge(one.outcome, outcomeNames[one.outcome])),
    el('div', 'report', [one.skipped, one.given && `The fixer was given: ${one.given}`, one.note, ...(one.reasons ?? []).map((reason) => reason.text)].map((text) => text && el('p', 'prose', text))),
    sides);
  if (!one.skipped) details.addEventListener('toggle', load, { once: true });
  return details;
}
