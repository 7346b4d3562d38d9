// Colours a patch. It may have been cut in the middle, so no line is trusted to be there.
import { el } from './dom.js';
import { count, visible } from './format.js';
import { remembered } from './place.js';

// A browser is slow to lay out more, and nobody reads them here.
const mostLines = 2000;

/**
 * @param {string} whose tells its folds from those of other patches
 * @param {string} patch
 */
export function diffFiles(whose, patch) {
  const [start, bytes, end] = patch.split(/\n\[\.\.\. (\d+) bytes left out \.\.\.\]\n/);
  if (!bytes) return files(whose, patch);
  // What follows the cut belongs to a file whose name is lost.
  const next = end.indexOf('\ndiff --git ');
  const notice = `This change is too large to show here: ${count(Math.round(Number(bytes) / 1024), 'kilobyte')} or more are left out, with any files in them. The saved patch is whole.`;
  return [el('p', 'trouble', notice), ...files(whose, start), ...(next < 0 ? [] : files(whose, end.slice(next + 1)))];
}

/**
 * @param {string} whose
 * @param {string} patch
 */
function files(whose, patch) {
  return patch.replace(/\n$/, '').split(/\n(?=diff --git )/).map((file) => {
    const lines = file.split('\n');
    const firstHunk = lines.findIndex((line) => line.startsWith('@@'));
    const [head, hunks] = firstHunk < 0 ? [lines, []] : [lines.slice(0, firstHunk), lines.slice(firstHunk)];
    const name = lines[0].match(/^diff --git "?a\/.* "?b\/(.*?)"?$/)?.[1] ?? lines[0];
    const remark = head.join('\n').match(/^(new file|deleted file|new mode \d+)/m)?.[1];
    /** @param {string} sign */
    const counted = (sign) => hunks.filter((line) => line.startsWith(sign)).length;
    return remembered(`${whose} ${name}`, el('details', { className: 'file', open: true },
      el('summary', {}, el('code', 'grow', visible(name)), remark && el('span', 'quiet', remark), el('span', 'good', `+${counted('+')}`), el('span', 'bad', `−${counted('-')}`)),
      hunks.length ? diffLines(hunks) : el('p', 'empty', 'No lines to show: the file is binary, empty or the same inside.')));
  });
}

/** @param {string[]} lines */
export function diffLines(lines) {
  const hunks = lines.slice(Math.max(0, lines.findIndex((line) => line.startsWith('@@'))));
  let next = 0;
  const rows = hunks.slice(0, mostLines).map((line) => {
    const kind = { '+': 'added', '-': 'removed', ' ': 'same' }[line[0]] ?? 'hunk';
    if (kind === 'hunk' && !line.startsWith('\\')) next = Number(line.match(/^@@ -\S+ \+(\d+)/)?.[1]);
    const number = (kind === 'added' || kind === 'same') && next++;
    const [sign, text] = kind === 'hunk' ? ['', line] : [line[0], line.slice(1)];
    return el('div', kind, el('span', { ariaHidden: 'true' }, number), el('span', {}, sign), el('code', {}, visible(text.replace(/\r$/, ''))));
  });
  return el('div', 'diff', rows, hunks.length > mostLines && el('p', 'empty', `The patch has ${count(hunks.length - mostLines, 'more line')}.`));
}
