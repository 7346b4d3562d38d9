// The box in which a person describes a bug.
/** @import { Site } from './types.js' */
import { actionButton, startRun } from './actions.js';
import { card, el } from './dom.js';

/** @param {Site} site */
export function describeCard(site) {
  const words = el('textarea', { name: 'words', rows: 3, required: true, ariaLabel: 'The bug', placeholder: 'What did you do, what did you expect, and what happened instead?' });
  const project = el('select', { name: 'project', ariaLabel: 'Project', hidden: site.projects?.length === 1 }, site.projects?.map((name) => el('option', {}, name)));
  const send = actionButton('Fix this bug', 'accent', async () => words.reportValidity() && startRun({ project: project.value, words: words.value }));
  words.onkeydown = (key) => {
    if (key.key === 'Enter' && (key.ctrlKey || key.metaKey)) send.click();
  };
  const samples = site.samples?.map((sample) => el('button', {
    type: 'button',
    className: 'chip',
    onclick() {
      words.value = sample.text;
      words.focus();
    },
  }, sample.label));
  return card('Describe a bug', null, el('div', 'describe', words, el('div', 'cluster', project, samples, send)));
}
