// Numbers, times and text as the page writes them.

/** @param {number} usd */
export const dollars = (usd) => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;

/**
 * @param {number} number
 * @param {string} noun with a regular plural
 */
export const count = (number, noun) => `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

/** @param {string} time */
export const day = (time) => new Date(time).toLocaleDateString(undefined, { day: 'numeric', month: 'short' });

/** @param {string} time */
export const moment = (time) => new Date(time).toLocaleString(undefined, { weekday: 'short', day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' });

/**
 * @param {string} from
 * @param {string | number} [to]
 */
export function elapsed(from, to = Date.now()) {
  const seconds = Math.max(0, Math.round((new Date(to).getTime() - new Date(from).getTime()) / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 24 * 60) return count(Math.floor(minutes / (24 * 60)), 'day');
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

/** @param {...(string | false | undefined)} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(' · ');

/**
 * Spells out the characters that could make a command or a diff read as another.
 * @param {string} text
 */
export const visible = (text) => text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\u2028\u2029]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

/**
 * Output as a terminal would leave it: without colours, and with each carriage return writing over its line.
 * @param {string} output
 */
export function asShown(output) {
  const erase = /\x1b\[[02]?K/;
  /** @type {(under: string, over: string) => string} */
  const overwrite = (under, over) => {
    const text = over.replace(/\x1b\[[0-9;?]*[A-Za-z]/g, '');
    return erase.test(over) ? text : text + under.slice(text.length);
  };
  return output.split('\n').map((line) => line.split('\r').reduce(overwrite, '')).join('\n');
}
