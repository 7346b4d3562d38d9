// The end of an attempt: its outcome, the reasons, the cost and the links.
/** @import { Attempt, Verdict } from './types.js' */
import { fixButton } from './actions.js';
import { badge, outcomeNames } from './badges.js';
import { el, folded, isWebAddress, outLink } from './dom.js';
import { dollars, dotted } from './format.js';
import { proof } from './proof.js';

/**
 * @param {Attempt} attempt
 * @param {Verdict} verdict
 * @param {boolean} mayRetry
 */
export function verdictCard(attempt, verdict, mayRetry) {
  const { outcome, proven, reasons, evidence } = verdict;
  const places = [['Merge request', attempt.merge_request], ['Issue', attempt.issue]].filter(([, address]) => address);
  const files = places.filter(([, address]) => !isWebAddress(address));
  const story = [attempt.words.root_cause, attempt.words.change].join(' ').trim();
  return el('section', { className: `card verdict ${outcome}`, ariaLabel: 'Verdict' },
    el('div', 'ruling',
      el('div', 'cluster', badge(outcome, label(attempt, verdict)), el('h2', {}, attempt.title)),
      reasons?.length && el('ul', 'reasons', reasons.map((reason) => el('li', 'prose', reason.text))),
      outcome === 'ready' && !proven && el('p', {}, 'The project has no test command.'),
      (story || attempt.account) && el('p', 'prose', el('span', 'quiet', 'In the model’s words: '), story || attempt.account),
      el('p', 'quiet', dotted(`Cost ${dollars(attempt.cost_usd)}`, attempt.branch)),
      el('div', 'cluster',
        attempt.patch && el('a', { className: 'button primary', href: attempt.patch, download: '' }, 'Download the patch'),
        places.map(([name, address]) => isWebAddress(address) && outLink(address, name, 'button')),
        mayRetry && attempt.error.id && fixButton(attempt.error, true)),
      files.length && folded('Saved as files', files.map(([name, path]) => `${name}: ${path}`).join('\n'))),
    proof(evidence));
}

/**
 * @param {Attempt} attempt
 * @param {Verdict} verdict
 */
function label(attempt, { outcome, proven }) {
  if (outcome === 'ready') return `Ready: ${proven ? 'proven' : 'not proven'}`;
  // A fix by hand opens no issue.
  if (outcome === 'issue_only' && !attempt.issue) return attempt.patch ? 'Refused' : 'No fix';
  return outcomeNames[outcome];
}
