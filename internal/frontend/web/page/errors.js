// Sentry's current errors, each with a way to fix it.
/** @import { Bug, Site } from './types.js' */
import { actionButton, fixButton } from './actions.js';
import { get } from './api.js';
import { standingBadge } from './badges.js';
import { card, el, empty, fill, fold, loading, outLink, trouble } from './dom.js';
import { count, dotted } from './format.js';

const listed = 8;

/** @param {Site} site */
export function errorsCard(site) {
  const body = el('div', {}, loading('Asking Sentry…'));
  /** @param {Bug} bug */
  const row = (bug) => el('li', {},
    el('div', 'grow',
      outLink(bug.permalink, bug.title, 'title clamp'),
      el('p', 'quiet', levelLabel(bug), dotted(site.projects?.length !== 1 && bug.project, bug.short_id, bug.impact))),
    el('span', 'cluster end', bug.standing && standingBadge(bug.standing), fixButton(bug)));

  async function refresh() {
    try {
      /** @type {{errors: Bug[], failures: string[]}} */
      const { errors, failures } = await get('errors');
      const rest = errors.slice(listed);
      fill(body, failures.map(trouble),
        el('ul', 'rows', errors.slice(0, listed).map(row)),
        rest.length && fold('errors', count(rest.length, 'more error'), el('ul', 'rows', rest.map(row))),
        !errors.length && !failures.length && empty('No unresolved errors since the last run, or in the last day.'));
    } catch (failure) {
      fill(body, trouble(failure));
    }
  }
  return { element: card('Current errors', actionButton('Refresh', 'plain', refresh), body), refresh };
}

/** @param {Bug} bug */
export const levelLabel = (bug) => bug.level && el('span', ['fatal', 'error'].includes(bug.level) ? `level ${bug.level}` : 'level', bug.level);
