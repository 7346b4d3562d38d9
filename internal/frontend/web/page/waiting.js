// The merge requests that wait for a reviewer.
/** @import { Waiting } from './types.js' */
import { outcomeBadge } from './badges.js';
import { card, el, empty, outLink } from './dom.js';
import { day, dotted } from './format.js';

/** @param {Waiting[]} waiting */
export function waitingCard(waiting) {
  if (!waiting.length) return card('Waiting for review', null, empty('No merge request waits.'));
  return card('Waiting for review', el('span', 'quiet', 'as of the last run'), el('ul', 'rows outcomes', waiting.map((request) => el('li', {},
    outcomeBadge(request.draft ? 'draft' : 'ready'),
    el('div', 'grow',
      outLink(request.url, request.title.replace(/^Draft: /, ''), 'title'),
      el('p', 'quiet', dotted(request.project, `since ${day(request.since)}`, request.reviewers?.join(', ') || 'no reviewer')))))));
}
