// Each call of a model, with its input tokens and the share that was cached.
/** @import { RunEvent } from './types.js' */
import { card, el, empty, fill } from './dom.js';
import { count, dollars } from './format.js';

const ticksPerDollar = 1e10;

export function turns() {
  const [total, list, none] = [el('span', 'quiet'), el('ol', 'turns'), empty('No model has answered.')];
  let [calls, ticks, widest, step] = [0, 0, 0, ''];
  return {
    element: card('Turns', total, none, list),
    /** @param {RunEvent} event */
    add({ kind, text, usage }) {
      if (kind === 'step') step = text;
      if (!usage) return;
      none.remove();
      if (step) list.append(el('li', 'during quiet', step));
      step = '';
      calls++;
      ticks += usage.cost_ticks;
      widest = Math.max(widest, usage.input_tokens);
      const cached = usage.input_tokens ? Math.round((100 * usage.cached_tokens) / usage.input_tokens) : 0;
      const meter = el('span', 'meter');
      meter.style.setProperty('--tokens', String(usage.input_tokens));
      meter.style.setProperty('--cached', `${cached}%`);
      list.style.setProperty('--widest', String(widest || 1));
      list.append(el('li', { className: 'turn', title: text },
        el('b', {}, calls), el('span', {}, `${usage.input_tokens.toLocaleString('en')} in`), el('span', 'quiet', `${cached}% cached`),
        el('span', 'quiet', dollars(usage.cost_ticks / ticksPerDollar)), meter));
      fill(total, `${count(calls, 'call')}, ${dollars(ticks / ticksPerDollar)}`);
    },
  };
}
