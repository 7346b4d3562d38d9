// Buttons that ask something of the daemon.
/** @import { Bug, Order, Standing } from './types.js' */
import { post } from './api.js';
import { el, fill, postLink, trouble } from './dom.js';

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
    // A disabled button would lose the keyboard's focus.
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

/**
 * @param {Order} order
 * @returns {Promise<number>} the run
 */
export async function startRun(order) {
  const { run } = await post('runs', order);
  location.hash = `#/runs/${run}`;
  return run;
}

/** @param {Bug} bug */
export function fixButton(bug) {
  const { standing } = bug;
  const label = !standing ? 'Fix it' : standing.state === 'in_hand' ? 'Fix it anyway' : 'Try again';
  const button = actionButton(label, standing ? '' : 'accent', async () => {
    const open = standing?.merge_request_url && ['waiting', 'in_hand'].includes(standing.state);
    if (open && !(await wantsSecond(standing))) return;
    await startRun({ project: bug.project, issue: bug.id, force: Boolean(standing) });
  });
  button.ariaLabel = `${label}: ${bug.short_id}`;
  return button;
}

/**
 * @param {Standing} standing
 * @returns {Promise<boolean>}
 */
function wantsSecond(standing) {
  const dialog = el('dialog', { className: 'card', ariaLabel: 'A merge request is open' }, el('form', { method: 'dialog', className: 'stack' },
    el('p', {}, 'This error has an open merge request: ', postLink(standing.merge_request_url, standing.title), '.'),
    el('p', {}, 'Another try opens a second one. To have one of autofixd’s revised, comment on it instead.'),
    el('div', 'cluster end', el('button', { className: 'button', autofocus: true }, 'Cancel'), el('button', { className: 'button danger', value: 'yes' }, 'Open a second one'))));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}
