// What the fixes have come to, and what they cost.
import { get } from './api.js';
import { card, el, empty, fill, loading, trouble } from './dom.js';

/** @typedef {{title: string, columns: string[], rows: string[][]}} Table */

export function statsCard() {
  const body = el('div', 'stats', loading('Counting…'));
  async function refresh() {
    try {
      /** @type {{tables: Table[], counts: string[]}} */
      const { tables, counts } = await get('stats');
      if (!tables.length) fill(body, empty('Attempts, merges and their cost will be counted here.'));
      else fill(body, el('div', 'tables', tables.map(table)), el('p', 'quiet', counts.join(' ')));
    } catch (failure) {
      fill(body, trouble(failure));
    }
  }
  return { element: card('Results so far', null, body), refresh };
}

/** @param {Table} figures */
function table({ title, columns, rows }) {
  return el('div', {}, el('table', {},
    el('thead', {}, el('tr', {}, [title, ...columns].map((name) => el('th', { scope: 'col' }, name)))),
    el('tbody', {}, rows.map(([label, ...cells]) => el('tr', label.startsWith(' ') ? 'part' : '',
      el('th', { scope: 'row' }, label.trim()), cells.map((cell) => el('td', {}, cell)))))));
}
