// The files that the fixer read, and its change as it grows.
/** @import { RunEvent } from './types.js' */
import { request } from './api.js';
import { diffFiles } from './diff.js';
import { card, el, empty, fill } from './dom.js';

export function changes() {
  /** @type {Set<string>} */
  const read = new Set();
  const [files, diff, noFiles] = [el('ul', 'paths'), el('div', { id: 'change' }), empty('None.')];
  let [patch, fetched, drawn] = ['', '', ''];

  /** @param {boolean} ended */
  function drawPatch(ended) {
    const nothing = ended ? 'Nothing was changed.' : 'The diff fills in as the fixer edits.';
    if (drawn !== (patch || nothing)) fill(diff, patch ? diffFiles(patch) : empty(nothing));
    drawn = patch || nothing;
  }

  return {
    element: el('div', 'stack side changes', card('Files read', null, noFiles, files), card('Change', null, diff)),
    /** @param {RunEvent} event */
    add({ kind, text }) {
      if (kind === 'diff' && !fetched) patch = text;
      if (kind !== 'read' || read.has(text)) return;
      read.add(text);
      noFiles.remove();
      files.append(el('li', {}, text));
    },
    /**
     * @param {boolean} ended
     * @param {string} [address] of the saved patch, which is whole and is what was checked
     */
    draw(ended, address) {
      drawPatch(ended);
      if (!ended || !address || fetched) return;
      fetched = address;
      request(address).then((response) => response.text()).then((saved) => {
        patch = saved;
        drawPatch(ended);
      }, () => {
        fetched = '';
      });
    },
  };
}
