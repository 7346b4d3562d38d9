// The bug that an attempt is about.
/** @import { Attempt } from './types.js' */
import { card, el, empty, isWebAddress, outLink } from './dom.js';
import { levelLabel } from './errors.js';

const framesShown = 4;

/** @param {Attempt | undefined} attempt */
export function report(attempt) {
  if (!attempt) return card('Report', null, empty('The report is shown once this attempt has a result.'));
  const bug = attempt.error;
  return card('Report', isWebAddress(bug.permalink) && outLink(bug.permalink, 'Sentry'), el('div', 'report',
    el('p', bug.reported ? 'prose' : 'title', bug.reported || bug.title),
    (bug.level || bug.impact) && el('p', 'quiet', levelLabel(bug), bug.impact),
    attempt.triage && el('p', 'prose', attempt.triage),
    bug.frames ? el('ul', 'paths', bug.frames.slice(0, framesShown).map((frame) => el('li', {}, frame))) : bug.culprit && el('code', {}, bug.culprit)));
}
