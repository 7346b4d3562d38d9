// Buttons that ask something of the daemon.
/** @import { Bug, Order } from './types.js' */
import { post } from './api.js';
import { el, fill, trouble } from './dom.js';

const toastMilliseconds = 10_000;

/**
 * A button that takes no second click while it works, and says why it failed.
 * @param {string} label
 * @param {string} className
 * @param {() => Promise<unknown>} act
 */
export function actionButton(label, className, act) {
  const button = el('button', { type: 'button', className: `button ${className}` }, label);
  button.onclick = async (click) => {
    // A disabled button would lose the keyboard's focus. The second half of a
    // double click could land on the next command's Approve.
    if (button.ariaBusy || click.detail > 1) return;
    button.ariaBusy = 'true';
    await act().catch(toast);
    button.ariaBusy = null;
  };
  return button;
}

/** @param {unknown} failure */
function toast(failure) {
  const message = trouble(failure);
  fill(/** @type {Element} */ (document.getElementById('toast')), message);
  setTimeout(() => message.remove(), toastMilliseconds);
}

/** @param {Order} order */
export async function startRun(order) {
  location.hash = `#/runs/${(await post('runs', order)).run}`;
}

/**
 * @param {Bug} bug
 * @param {boolean} again tries even if the error is handled
 */
export function fixButton(bug, again) {
  const label = again ? 'Try again' : 'Fix it';
  const button = actionButton(label, again ? '' : 'accent', () => startRun({ project: bug.project, issue: bug.id, force: again }));
  button.ariaLabel = `${label}: ${bug.short_id}`;
  return button;
}
