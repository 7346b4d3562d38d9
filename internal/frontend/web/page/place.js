// The reader's place: which folds are open, what has the focus, and how far each pane is scrolled.
// Views are drawn afresh whenever their data changes, and this carries the place over.

/** @type {Map<string, boolean>} */
const folds = new Map();

/** @type {WeakMap<EventTarget, number>} */
const scrolled = new WeakMap();

addEventListener('scroll', ({ target }) => target instanceof Element && scrolled.set(target, target.scrollTop), true);

/**
 * Makes a fold stand as the reader left the last one of that name.
 * @param {string} name
 * @param {HTMLDetailsElement} fold
 */
export function remembered(name, fold) {
  fold.open = folds.get(name) ?? fold.open;
  // The toggle event comes too late for a view that is drawn in between.
  fold.firstElementChild?.addEventListener('click', () => folds.set(name, !fold.open));
  return fold;
}

/** @param {Element} control */
const identity = (control) => [control.tagName, control.ariaLabel ?? control.getAttribute('href') ?? control.firstChild?.textContent].join();

/**
 * @param {Element} element
 * @param {() => void} replace changes the element's children
 */
export function keepingPlace(element, replace) {
  if (!element.isConnected) return replace();
  const focused = document.activeElement;
  const alike = () => [...element.querySelectorAll(focused?.tagName ?? 'body')].filter((other) => focused && identity(other) === identity(focused));
  const nth = focused && element.contains(focused) ? alike().indexOf(focused) : -1;
  replace();
  const heir = nth < 0 ? null : alike()[nth];
  if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  for (const pane of element.querySelectorAll('.scroller, .side')) pane.scrollTop = scrolled.get(pane) ?? pane.scrollTop;
}
