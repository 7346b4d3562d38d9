// What was thought, run and printed, and the command that waits for an answer.
/** @import { RunEvent } from './types.js' */
import { actionButton } from './actions.js';
import { post } from './api.js';
import { diffLines } from './diff.js';
import { el, fill, folded } from './dom.js';
import { count, uncoloured, visible } from './format.js';

const linesShown = 14;

/** @type {Record<string, string>} */
const decisions = { approved: 'Approved', denied: 'Denied', unattended: 'Denied: nobody was there to ask', stopped: 'Denied: the run was stopped' };

/** @param {number} run */
export function terminal(run) {
  const [lines, question] = [el('div', 'lines'), el('div', { className: 'asking', role: 'alert' })];
  const scroller = el('div', { className: 'scroller', tabIndex: 0, role: 'group', ariaLabel: 'Transcript' }, lines);
  let [asked, lastCommand, lastKind] = ['', '', ''];

  /** @param {RunEvent} event */
  function ask(event) {
    /** @param {'approved' | 'denied'} decision */
    const answer = (decision) => async () => {
      await post(`runs/${run}/decisions`, { question: event.number, decision });
      scroller.focus({ preventScroll: true });
    };
    asked = event.text;
    // Its end may be scrolled out of sight.
    const length = asked.includes('\n') && ` It has ${count(asked.split('\n').length, 'line')}.`;
    fill(question, el('p', {}, 'May this command run?', length), el('pre', { tabIndex: 0 }, visible(asked)),
      el('div', 'cluster', actionButton('Approve', 'primary', answer('approved')), actionButton('Deny', '', answer('denied'))));
  }

  return {
    element: el('section', { className: 'terminal', ariaLabel: 'Terminal' }, el('header', {}, el('h2', {}, 'Terminal')), scroller, question),
    /** @param {RunEvent} event */
    add(event) {
      if (event.kind === 'command') lastCommand = event.text;
      if (event.kind === 'question') ask(event);
      if (event.kind === 'decision') {
        fill(question);
        lines.append(el('p', event.text === 'approved' ? 'decision good' : 'decision bad', decisions[event.text], asked !== lastCommand && `: ${visible(asked)}`));
      }
      if (event.kind === 'prompt' && lastKind === 'prompt') lines.lastElementChild?.append(el('pre', {}, `\n${event.text}`));
      else lines.append(entry(event) ?? '');
      if (event.kind !== 'read') lastKind = event.kind;
    },
    end: () => fill(question),
  };
}

/** @param {RunEvent} event */
function entry({ kind, text, time }) {
  switch (kind) {
    case 'step':
      return el('h3', {}, el('span', {}, text), el('time', { dateTime: time }, new Date(time).toLocaleTimeString(undefined, { hourCycle: 'h23' })));
    case 'note':
    case 'warning':
    case 'reasoning':
      return el('p', kind, text);
    case 'message':
      return text.startsWith('{') ? folded('The model’s answer', text) : el('p', kind, text);
    case 'prompt':
      return folded('What the model was told', text);
    case 'command':
      return el('pre', kind, visible(text));
    case 'output':
      return output(uncoloured(text));
    case 'edit': {
      const [what, ...diff] = text.trimEnd().split('\n');
      return diff.length ? el('details', 'edit', el('summary', {}, what), diffLines(diff)) : el('p', 'edit', what);
    }
    default:
      return null;
  }
}

/**
 * Shows the end of a long output, where a failure usually is.
 * @param {string} text
 */
function output(text) {
  const all = text.split('\n');
  const exit = /^\[exit \d+\]$/.test(all[all.length - 1]) ? all.pop() : '';
  const earlier = all.length > linesShown + 4 ? all.splice(0, all.length - linesShown) : [];
  return el('div', 'output',
    earlier.length && folded(count(earlier.length, 'earlier line'), earlier.join('\n')),
    el('pre', {}, all.join('\n')),
    exit && el('span', exit === '[exit 0]' ? 'good' : 'bad', exit));
}
