// The box in which a person describes a bug.
/** @import { Run, Site } from './types.js' */
import { actionButton, startRun } from './actions.js';
import { card, el } from './dom.js';

// A browser stores only so much.
const mostKept = 1e6;

/** @param {Site} site */
export function describeCard(site) {
  const words = el('textarea', { name: 'words', rows: 3, required: true, ariaLabel: 'The bug', placeholder: 'What did you do, what did you expect, and what happened instead?' });
  const project = el('select', { name: 'project', ariaLabel: 'Project', hidden: site.projects?.length === 1 }, site.projects?.map((name) => el('option', {}, name)));
  const limit = el('p', 'quiet', `The fixer is given only ${site.description_limit.toLocaleString('en')} bytes of this: its start and its end.`);
  /** @param {string} text */
  function keep(text) {
    if (words.value !== text) words.value = text;
    limit.hidden = new Blob([text]).size <= site.description_limit;
    sessionStorage.removeItem('sent');
    if (text.length < mostKept) sessionStorage.words = text;
  }
  const sent = sessionStorage.sent;
  keep(sessionStorage.words ?? '');
  if (sent) sessionStorage.sent = sent;
  words.oninput = () => keep(words.value);
  const send = actionButton('Fix this bug', 'accent', async () => {
    if (words.reportValidity()) sessionStorage.sent = await startRun({ project: project.value, words: words.value });
  });
  words.onkeydown = (key) => {
    if (key.key === 'Enter' && (key.ctrlKey || key.metaKey)) send.click();
  };
  const samples = site.samples?.map((sample) => el('button', {
    type: 'button',
    className: 'chip',
    onclick() {
      keep(sample.text);
      words.focus();
    },
  }, sample.label));
  return {
    element: card('Describe a bug', null, el('div', 'describe', words, limit, el('div', 'cluster', project, samples, send))),
    /**
     * The words stay until a run has made something of them.
     * @param {Run[]} ended
     */
    settle(ended) {
      const run = ended.find((one) => one.id === Number(sessionStorage.sent));
      if (run?.attempts.some((attempt) => attempt.issue || attempt.merge_request)) keep('');
    },
  };
}
