'use strict';
const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { inspect } = require('node:util');
const { record } = require('./call.cjs');

/** @type {(file: string | undefined) => string} */
const absolute = (file) => (file?.startsWith('file:') ? fileURLToPath(file) : path.resolve(file ?? ''));

/** @param {AsyncIterable<import('node:test/reporters').TestEvent>} events */
module.exports = async function* reporter(events) {
  /** @type {string[]} */
  const titles = [];
  /** @type {Map<string, string>} What each file printed: the only account of why it did not load. */
  const printed = new Map();
  let lastNesting = 0;

  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if (type === 'test:stderr') {
      printed.set(absolute(data.file), ((printed.get(absolute(data.file)) ?? '') + data.message).slice(-20000));
    }
    if (type === 'test:diagnostic' && /^(Error|Warning): .*asynchronous activity after/.test(data.message)) {
      printed.set(absolute(data.file), (printed.get(absolute(data.file)) ?? '') + data.message);
    }
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const file = absolute(data.file);
    const error = data.details?.error;
    const hasSubtests = lastNesting > data.nesting || data.details?.type === 'suite';
    lastNesting = data.nesting;
    if (data.nesting === 0 && path.resolve(data.name) === file) {
      if (error) record({ file, titles: [], status: 'unloaded', output: printed.get(file) ?? error.message });
      continue;
    }
    const reason = [data.skip, data.todo].find((mark) => typeof mark === 'string');
    record({
      file,
      titles: [...titles.slice(0, data.nesting), data.name],
      status: data.skip || data.todo ? 'skipped' : error ? 'failed' : 'passed',
      output: reason ?? (error ? inspect(error.cause ?? error) : ''),
      derived: hasSubtests && (!error || error.failureType === 'subtestsFailed'),
    });
  }
};
