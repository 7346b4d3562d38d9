// What needs a person now, and what has been settled.
/** @import { Home, Standing } from './types.js' */
import { badge, standingBadge } from './badges.js';
import { card, el, empty, fold, postLink } from './dom.js';
import { day, dotted } from './format.js';
import { partOf } from './summary.js';

const settledShown = 5;

/** @param {Standing} one */
const needsPerson = (one) => one.state === 'waiting' || one.returned;

/** @param {Home} home */
export function needs({ errors, holds }) {
  /** @type {[string, HTMLElement[]][]} */
  const lists = [
    ['Waiting for review', errors.filter((one) => one.state === 'waiting').map(row)],
    ['Came back', errors.filter((one) => one.returned && one.state !== 'waiting').map(row)],
    ['Before you deploy', errors.filter((one) => one.before_deploy).map(toDo)],
    ['Held up', holds.map((hold) => el('li', {}, el('p', 'grow prose long', hold.text), el('a', { href: `#/runs/${hold.run}` }, `Run ${hold.run}`)))],
  ];
  const cards = lists.filter(([, rows]) => rows.length).map(([title, rows]) => ({ title, rows, element: card(title, null, el('ul', 'rows outcomes', rows)) }));
  if (!cards.length) return [card('Waiting for review', null, empty('No merge request waits, and nothing else needs you.'))];
  // On a phone the later cards begin below the first screen.
  const index = cards.map(({ title, rows, element }) => el('button', { type: 'button', className: 'chip', onclick: () => element.scrollIntoView() }, `${title}: ${rows.length}`));
  return [el('nav', { className: 'cluster', ariaLabel: 'What needs you', hidden: cards.length === 1 }, index), ...cards.map(({ element }) => element)];
}

/** @param {Standing[]} errors */
export function settledCard(errors) {
  const rows = errors.filter((one) => !needsPerson(one)).map(row);
  return card('Other errors', el('span', 'quiet', 'as of the last run'),
    rows.length ? el('ul', 'rows', rows.slice(0, settledShown)) : empty('What is merged, gone or declined will be listed here.'),
    rows.length > settledShown && fold('settled', 'Earlier ones', el('ul', 'rows', rows.slice(settledShown))));
}

/** @param {Standing} one */
function row(one) {
  const reviewers = one.state === 'waiting' && (one.reviewers?.join(', ') || 'no reviewer');
  return el('li', {},
    el('div', 'grow',
      postLink(one.merge_request_url || one.issue_url, one.title.replace(/^Draft: /, ''), 'title'),
      el('p', 'quiet cluster',
        el('span', {}, dotted(one.name || one.project, one.why, one.since && `since ${day(one.since)}`, reviewers)),
        one.merge_request_url && one.issue_url && postLink(one.issue_url, 'Issue'),
        one.run && el('a', { href: `#/runs/${one.run}/${partOf({ project: one.project, task: one.name })}` }, 'Details'))),
    el('span', 'cluster end', one.returned && one.state !== 'came_back' && badge('came_back', 'Came back'), standingBadge(one)));
}

/** @param {Standing} one */
function toDo(one) {
  return el('li', {}, el('div', 'grow',
    el('p', 'prose long', one.before_deploy),
    el('p', 'quiet', 'In the model’s words, on ', postLink(one.merge_request_url, one.name), ` (${one.label.toLowerCase()})`)));
}
