// The end of an attempt: its verdict, what has become of it since, the cost and the links.
/** @import { Attempt, Ruling, Run } from './types.js' */
import { fixButton } from './actions.js';
import { badge, dryBadge, markOf } from './badges.js';
import { el, postLink } from './dom.js';
import { dollars, dotted } from './format.js';
import { rulingParts, stressed } from './ruling.js';

/**
 * @param {Run} run
 * @param {Attempt} attempt
 * @param {Ruling} ruling
 * @param {boolean} mayRetry
 */
export function verdictCard(run, attempt, ruling, mayRetry) {
  const [tone, now] = markOf(run, attempt) ?? ['skipped', ''];
  const overtaken = attempt.standing && (attempt.standing.state !== 'waiting' || attempt.standing.draft !== (attempt.verdict?.outcome === 'draft'));
  const story = [attempt.words.root_cause, attempt.words.change].join(' ').trim() || attempt.account;
  const name = `${run.id} ${attempt.project} ${attempt.task}`;
  return el('section', { className: `card verdict ${tone}`, ariaLabel: 'Verdict' },
    el('div', 'ruling',
      el('div', 'cluster', dryBadge(run), badge(tone, overtaken ? now : ruling.label), el('h2', {}, attempt.title)),
      el('p', {}, overtaken && `When it was opened, its verdict was “${ruling.label}”. `, stressed(ruling.meaning)),
      run.dry_run && el('p', {}, 'Nothing was pushed or opened. To try the change, apply its patch and commit it.'),
      attempt.words.before_deploy && el('p', 'prose to-do', el('b', {}, 'Before you deploy'), ', in the model’s words: ', attempt.words.before_deploy),
      rulingParts(name, ruling.verdict),
      story && el('p', 'prose', el('span', 'quiet', 'In the model’s words: '), story),
      el('p', 'quiet', dotted(`Cost ${dollars(attempt.cost_usd)}`, !run.dry_run && attempt.branch)),
      el('div', 'cluster',
        attempt.merge_request && postLink(attempt.merge_request, 'Merge request', 'button primary'),
        attempt.issue && postLink(attempt.issue, 'Issue', 'button'),
        attempt.patch && el('a', { className: ruling.unchecked ? 'button danger' : 'button', href: attempt.patch, download: '' },
          ruling.unchecked ? 'Download the unchecked patch' : 'Download the patch'),
        mayRetry && attempt.error.id && fixButton(attempt.error))),
    ruling.evidence?.length && el('div', 'proof', rulingParts(name, ruling.evidence)));
}
