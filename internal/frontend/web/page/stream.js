// Follows a run's events, across lost connections.
/** @import { Run, RunEvent } from './types.js' */
import { get } from './api.js';

const retryMilliseconds = 2000;

/**
 * @typedef {object} Follower
 * @property {(run: Run) => void} onRun
 * @property {(event: RunEvent) => void} onEvent
 * @property {() => void} onEnd
 * @property {(failure: unknown) => void} onTrouble is given null when the trouble is over
 */

/**
 * @param {number} run
 * @param {boolean} stay keeps the stream open after the end, as a sign that the page is still there
 * @param {Follower} follower
 * @param {AbortSignal} signal
 * @param {number} [after] the last event that has been seen
 */
export function follow(run, stay, follower, signal, after = 0) {
  if (signal.aborted) return;
  const source = new EventSource(`api/runs/${run}/events?after=${after}`);
  let ended = false;
  signal.addEventListener('abort', () => source.close());
  source.onopen = () => follower.onTrouble(null);
  source.onmessage = (message) => {
    after = Number(message.lastEventId);
    follower.onEvent(JSON.parse(message.data));
  };
  source.addEventListener('run', (message) => follower.onRun(JSON.parse(message.data)));
  source.addEventListener('end', () => {
    ended = true;
    if (!stay) source.close();
    follower.onEnd();
  });
  source.onerror = async () => {
    if (source.readyState !== EventSource.CLOSED) {
      follower.onTrouble(ended ? 'autofixd has ended, so nothing more can be downloaded here.' : 'The connection is lost. Reconnecting…');
      return;
    }
    // A browser neither retries a refusal, such as a proxy's during a restart, nor tells its words.
    await get(`runs/${run}`).catch(follower.onTrouble);
    setTimeout(() => follow(run, stay, follower, signal, after), retryMilliseconds);
  };
}
