// Chooses the view from the address. Showing a view never starts anything.
/** @import { Site } from './types.js' */
import { get } from './api.js';
import { fill, trouble } from './dom.js';
import { showHome } from './home.js';
import { showRun } from './run.js';

const view = /** @type {HTMLElement} */ (document.getElementById('view'));
const notice = /** @type {HTMLElement} */ (document.getElementById('notice'));
let shown = new AbortController();

/** @param {Site} site */
function route(site) {
  shown.abort();
  shown = new AbortController();
  const [, named, part] = location.hash.match(/^#\/runs\/(\d+)(?:\/(.+))?$/) ?? [];
  const run = site.only_run || Number(named);
  view.className = run ? 'run' : 'home';
  if (run) showRun(view, site, run, part, shown.signal);
  else showHome(view, site, shown.signal);
}

try {
  /** @type {Site} */
  const site = await get('site');
  notice.textContent = site.notice;
  notice.hidden = !site.notice;
  route(site);
  addEventListener('hashchange', () => {
    route(site);
    scrollTo(0, 0);
    view.focus({ preventScroll: true });
  });
  // A page that the browser keeps for its Back button has no reader.
  addEventListener('pagehide', () => shown.abort());
  addEventListener('pageshow', (event) => event.persisted && route(site));
} catch (failure) {
  fill(view, trouble(failure));
}
