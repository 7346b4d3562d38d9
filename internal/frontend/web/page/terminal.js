// What was thought, run and printed, and the command that waits for an answer.
/** @import { RunEvent } from './types.js' */
import { actionButton } from './actions.js';
import { post } from './api.js';
import { diffLines } from './diff.js';
import { el, fill, folded } from './dom.js';
import { asShown, count, visible } from './format.js';

const [linesShown, widthShown] = [14, 300];

// A second click on a command's answer must not land on the next command's.
const restMilliseconds = 1500;

/** @type {Record<string, string>} */
const decisions = { approved: 'Approved', denied: 'Denied', unattended: 'Denied: nobody was there to ask', stopped: 'Denied: the run was stopped' };

/** @param {number} run */
export function terminal(run) {
  const [lines, question] = [el('div', 'lines'), el('div', { className: 'asking', role: 'alert' })];
  const live = el('div', 'live');
  const scroller = el('div', { className: 'scroller', tabIndex: 0, role: 'group', ariaLabel: 'Transcript' }, el('div', 'screen', lines, live));
  let [asked, lastCommand, lastKind, answered] = ['', '', '', -Infinity];

  /** @param {RunEvent} event */
  function ask(event) {
    /** @param {'approved' | 'denied'} decision */
    const answer = (decision) => async () => {
      answered = performance.now();
      await post(`runs/${run}/decisions`, { question: event.number, decision });
      scroller.focus({ preventScroll: true });
    };
    asked = event.text;
    // Its end may be scrolled out of sight.
    const length = asked.includes('\n') && ` It has ${count(asked.split('\n').length, 'line')}.`;
    const buttons = [actionButton('Approve', 'primary', answer('approved')), actionButton('Deny', '', answer('denied'))];
    const rest = answered + restMilliseconds - performance.now();
    for (const button of rest > 0 ? buttons : []) {
      button.disabled = true;
      setTimeout(() => button.removeAttribute('disabled'), rest);
    }
    fill(question, el('p', {}, 'May this command run?', length), el('pre', { tabIndex: 0 }, visible(asked)),
      el('div', 'cluster', buttons));
  }

  return {
    element: el('section', { className: 'terminal', ariaLabel: 'Terminal' }, el('header', {}, el('h2', {}, 'Terminal')), scroller, question),
    /** @param {RunEvent} event */
    add(event) {
      if (event.kind === 'command') lastCommand = event.text;
      if (event.kind === 'output') fill(live);
      if (event.kind === 'question') ask(event);
      if (event.kind === 'decision') {
        fill(question);
        lines.append(el('p', event.text === 'approved' ? 'decision good' : 'decision bad', decisions[event.text], asked !== lastCommand && `: ${visible(asked)}`));
      }
      if (event.kind === 'prompt' && lastKind === 'prompt') lines.lastElementChild?.append(el('pre', {}, `\n${event.text}`));
      else lines.append(entry(event) ?? '');
      if (event.kind !== 'read') lastKind = event.kind;
    },
    /** @param {string} text */
    showLive: (text) => fill(live, text && el('pre', 'output', lastLines(asShown(text).split('\n')))),
    end: () => [question, live].forEach((part) => fill(part)),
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
      return output(asShown(text));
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
  const cut = all.length > linesShown || all.some((line) => line.length > widthShown);
  return el('div', 'output',
    cut && folded(`The whole output, ${count(all.length, 'line')}`, all.join('\n')),
    el('pre', {}, lastLines(all)),
    exit && el('span', exit === '[exit 0]' ? 'good' : 'bad', exit));
}

/** @param {string[]} lines */
const lastLines = (lines) => lines.slice(-linesShown).map((line) => (line.length > widthShown ? `${line.slice(0, widthShown)}…` : line)).join('\n');
