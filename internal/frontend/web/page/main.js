// Chooses the view from the address. Showing a view never starts anything.
/** @import { Site, View } from './types.js' */
import { get } from './api.js';
import { backtestsView } from './backtests.js';
import { fill, trouble } from './dom.js';
import { homeView } from './home.js';
import { runView } from './run.js';

const main = /** @type {HTMLElement} */ (document.getElementById('view'));
const notice = /** @type {HTMLElement} */ (document.getElementById('notice'));

/**
 * Each view is kept once it is made, and so is found again as it was left.
 * @type {Map<string, {view: View, scroll: number}>}
 */
const views = new Map();
let [shown, stay] = ['', new AbortController()];

/** @param {Site} site */
function route(site) {
  const [, named, part] = location.hash.match(/^#\/runs\/(\d+)(?:\/(.+))?$/) ?? [];
  const run = site.only_run || Number(named);
  const kind = site.only_backtests || location.hash === '#/backtests' ? 'backtests' : run ? 'run' : 'home';
  const name = `${kind} ${run}`;
  const make = { home: () => homeView(site), run: () => runView(site, run), backtests: () => backtestsView(site) }[kind];
  const next = views.get(name) ?? { view: make(), scroll: 0 };
  views.set(name, next);
  next.view.choose?.(part);
  if (name === shown && !stay.signal.aborted) return;
  const last = views.get(shown);
  if (last) last.scroll = scrollY;
  stay.abort();
  [shown, stay, main.className] = [name, new AbortController(), kind];
  fill(main, next.view.element);
  next.view.show(stay.signal);
  scrollTo(0, next.scroll);
  if (last) main.focus({ preventScroll: true });
}

try {
  /** @type {Site} */
  const site = await get('site');
  notice.textContent = site.notice;
  notice.hidden = !site.notice;
  history.scrollRestoration = 'manual';
  route(site);
  addEventListener('hashchange', () => route(site));
  // A page that the browser keeps for its Back button has no reader.
  addEventListener('pagehide', () => stay.abort());
  addEventListener('pageshow', (event) => event.persisted && route(site));
} catch (failure) {
  fill(main, trouble(failure));
}
