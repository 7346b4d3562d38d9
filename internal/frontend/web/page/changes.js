// The files that the fixer read, and its change as it grows.
/** @import { RunEvent } from './types.js' */
import { request } from './api.js';
import { badge } from './badges.js';
import { diffFiles } from './diff.js';
import { card, el, empty, fill } from './dom.js';

/** @param {string} name tells its folds from those of other attempts */
export function changes(name) {
  /** @type {Set<string>} */
  const read = new Set();
  const [caveat, files, diff, noFiles] = [el('span'), el('ul', 'paths'), el('div', { id: 'change' }), empty('None.')];
  let [patch, fetched, drawn] = ['', '', ''];

  /** @param {boolean} ended */
  function drawPatch(ended) {
    const nothing = ended ? 'Nothing was changed.' : 'The diff fills in as the fixer edits.';
    if (drawn !== (patch || nothing)) fill(diff, patch ? diffFiles(name, patch) : empty(nothing));
    drawn = patch || nothing;
  }

  return {
    element: el('div', 'stack side changes', card('Files read', null, noFiles, files), card('Change', caveat, diff)),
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
     * @param {boolean} unchecked
     * @param {string} [address] of the saved patch, which is whole
     */
    draw(ended, unchecked, address) {
      fill(caveat, unchecked && (patch || address) && badge('failed', ended ? 'Not checked' : 'Not checked yet'));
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
