// Follows a run's events, across lost connections.
/** @import { LiveOutput, Run, RunEvent } from './types.js' */
import { get } from './api.js';

const [retryMilliseconds, pauseMilliseconds] = [2000, 700];

/**
 * @typedef {object} Listener
 * @property {(run: Run) => void} onRun
 * @property {(event: RunEvent) => void} onEvent
 * @property {(outputs: LiveOutput[]) => void} onLive
 * @property {() => void} onEnd
 * @property {(failure: unknown) => void} onTrouble is given null when the trouble is over
 */

/**
 * Returns a function that follows until its signal ends, and that goes on from there when it is called again.
 * @param {number} run
 * @param {boolean} stay keeps the stream open after the end, as a sign that the page is still there
 * @param {Listener} listener
 */
export function follower(run, stay, listener) {
  let [after, ended] = [0, false];

  /** @param {AbortSignal} signal */
  return function follow(signal) {
    if (signal.aborted) return;
    const source = new EventSource(`api/runs/${run}/events?share&after=${after}`);
    const close = () => source.close();
    /** @param {number} milliseconds */
    const askAgainIn = (milliseconds) => {
      signal.removeEventListener('abort', close);
      close();
      setTimeout(() => follow(signal), milliseconds);
    };
    signal.addEventListener('abort', close);
    source.onopen = () => listener.onTrouble(null);
    source.onmessage = (message) => {
      after = Number(message.lastEventId);
      listener.onEvent(JSON.parse(message.data));
    };
    source.addEventListener('run', (message) => listener.onRun(JSON.parse(message.data)));
    source.addEventListener('live', (message) => listener.onLive(JSON.parse(message.data) ?? []));
    source.addEventListener('pause', () => askAgainIn(pauseMilliseconds));
    source.addEventListener('end', () => {
      ended = true;
      if (!stay) close();
      listener.onEnd();
    });
    source.onerror = async () => {
      if (source.readyState !== EventSource.CLOSED) {
        listener.onTrouble(ended ? 'autofixd has ended, so nothing more can be downloaded here.' : 'The connection is lost. Reconnecting…');
        return;
      }
      // A browser neither retries a refusal, such as a proxy's during a restart, nor tells its words.
      await get(`runs/${run}`).catch(listener.onTrouble);
      askAgainIn(retryMilliseconds);
    };
  };
}
