// Every element is made here, and a string only ever becomes a text node.
import { keepingPlace, remembered } from './place.js';

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] a string is the class
 * @param {...(Child | Child[])} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, and leaves out those that are empty or false.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  const nodes = children.flat().flatMap((child) => (child ? [child instanceof Node ? child : String(child)] : []));
  keepingPlace(element, () => element.replaceChildren(...nodes));
}

/** @param {string} address */
export const isWebAddress = (address) => /^https?:\/\//i.test(address);

/**
 * A link to another site, or plain text if the address is not a web address.
 * @param {string} address
 * @param {string} text
 * @param {string} [className]
 */
export function outLink(address, text, className = '') {
  return isWebAddress(address) ? el('a', { href: address, target: '_blank', rel: 'noreferrer', className }, text) : el('span', className, text);
}

/**
 * A link to a merge request or an issue. Those of the local forge and of a dry run are files, which the daemon serves.
 * @param {string} address
 * @param {string} text
 * @param {string} [className]
 */
export function postLink(address, text, className = '') {
  if (!address || isWebAddress(address)) return outLink(address, text, className);
  return el('a', { href: `post?${new URLSearchParams({ file: address })}`, target: '_blank', className }, text);
}

/**
 * @param {string} title
 * @param {Child} aside stands across from the title
 * @param {...(Child | Child[])} children
 */
export function card(title, aside, ...children) {
  return el('section', { className: 'card', ariaLabel: title }, el('header', {}, el('h2', {}, title), aside), ...children);
}

/**
 * @param {string} name tells it from all other folds, however often it is drawn
 * @param {string} label
 * @param {Child} content
 * @param {boolean} [open]
 */
export const fold = (name, label, content, open = false) => remembered(name, el('details', { open }, el('summary', {}, label), content));

/**
 * A fold that is drawn only once.
 * @param {string} label
 * @param {string} text
 */
export const folded = (label, text) => el('details', {}, el('summary', {}, label), el('pre', {}, text));

/** @param {string} text */
export const empty = (text) => el('p', 'empty', text);

/** @param {string} text */
export const loading = (text) => el('p', 'empty loading', text);

/** @param {unknown} failure */
export const trouble = (failure) => el('p', { className: 'trouble', role: 'alert' }, failure instanceof Error ? failure.message : String(failure));
