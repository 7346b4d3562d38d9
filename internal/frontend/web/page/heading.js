// A run's heading: how it stands, what it has cost, and Stop.
/** @import { Run } from './types.js' */
import { actionButton } from './actions.js';
import { post } from './api.js';
import { dryBadge, statusBadge } from './badges.js';
import { el, fill } from './dom.js';
import { dollars, dotted, elapsed, moment } from './format.js';

/**
 * @param {number} id
 * @param {boolean} single
 */
export function runHeading(id, single) {
  const name = single ? 'Fix' : `Run ${id}`;
  const [dry, status, facts, step] = [el('span', 'cluster'), el('span', { id: 'status' }), el('p', 'quiet'), el('span', { className: 'step', role: 'status' })];
  /** @type {Run | undefined} */
  let run;
  let stopping = false;
  const stop = actionButton('Stop', 'danger', async () => {
    await post(`runs/${id}/stop`);
    stopping = true;
    draw();
  });
  stop.hidden = true;

  function draw() {
    if (!run) return;
    const going = run.status === 'running';
    const now = { ...run, stopping: going && (stopping || run.stopping) };
    const took = (going || run.ended) && elapsed(run.started, run.ended);
    if (status.textContent !== statusBadge(now).textContent) fill(status, statusBadge(now));
    fill(dry, dryBadge(run));
    fill(facts, dotted(moment(run.started), `started by ${run.started_by}`, took, dollars(run.cost_usd)));
    stop.hidden = !going || now.stopping;
    step.hidden = !going;
  }

  return {
    element: el('div', 'heading',
      el('div', 'grow', el('div', 'cluster', !single && el('a', { className: 'back', href: '#/' }, 'Home'), el('h1', {}, name), dry, status, step), facts), stop),
    /** @param {AbortSignal} signal */
    tick(signal) {
      const clock = setInterval(() => run?.status === 'running' && draw(), 1000);
      signal.addEventListener('abort', () => clearInterval(clock));
    },
    /** @param {string} text */
    setStep: (text) => fill(step, text),
    /**
     * @param {Run} now
     * @param {boolean} asking
     */
    update(now, asking) {
      run = now;
      document.title = dotted(asking && 'Approve?', name, 'autofixd');
      draw();
    },
  };
}
