// The parts of a verdict, which the merge request and the terminal show too.
/** @import { Part, Reason, Row } from './types.js' */
import { el, fold } from './dom.js';
import { asShown } from './format.js';

/**
 * @param {string} whose tells its folds from those of other attempts
 * @param {Part[] | null} parts
 */
export function rulingParts(whose, parts) {
  /** @type {(label: string, output: string, open?: boolean) => HTMLElement} */
  const output = (label, text, open) => fold(`${whose} ${label}`, label, el('pre', {}, asShown(text)), open);
  /** @param {Reason} reason */
  const item = (reason) => el('li', {}, el('p', 'prose long', reason.text), reason.detail && output(`Details: ${reason.code.replaceAll('_', ' ')}`, reason.detail, true));
  return (parts ?? []).map((part) => {
    const { words = '', lines, command } = part;
    if (part.reasons) return el('ul', 'reasons', part.reasons.map(item));
    if (part.rows) return table(part.rows);
    if (part.output) return output(words, part.output);
    if (part.names) return output(words, part.names.join('\n'));
    return el('div', {}, el('p', {}, stressed(words)), (lines || command) && el('pre', command ? 'to-run' : '', lines || command));
  });
}

/** @param {string} words autofixd's own, with its marks for stress and code */
export function stressed(words) {
  return words.split(/(\*\*.+?\*\*|`.+?`)/).map((piece, place) => {
    if (place % 2 === 0) return piece;
    return piece.startsWith('`') ? el('code', {}, piece.slice(1, -1)) : el('b', {}, piece.slice(2, -2));
  });
}

/** @param {Row[]} rows */
function table(rows) {
  /** @param {string} status */
  const cell = (status) => el('td', status === 'passes' ? 'good' : status === 'fails' ? 'bad' : '', stressed(status));
  return el('table', {},
    el('thead', {}, el('tr', {}, ['', 'Without the fix', 'With the fix'].map((name) => el('th', { scope: 'col' }, name)))),
    el('tbody', {}, rows.map((row) => el('tr', {},
      el('th', { scope: 'row' }, row.label && el('span', 'quiet', `${row.label} `), el('code', {}, row.code)), cell(row.before), cell(row.after)))));
}
