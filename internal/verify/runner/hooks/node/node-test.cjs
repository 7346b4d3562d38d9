'use strict';
const path = require('node:path');
const { selection } = require('./call.cjs');

/** @type {(name: string) => number} */
const count = (name) =>
  [...process.execArgv, ...(process.env.NODE_OPTIONS ?? '').split(' ')].filter((arg) => arg.split('=')[0] === name).length;

/** @type {import('./call.cjs').Runner & {leaveUnlessSelected: (entry: string) => void}} */
module.exports = {
  name: 'node --test',
  matches: () => process.execArgv.includes('--test'),

  commandLine() {
    // Node throws unless reporters and destinations are equal in number.
    const own = count('--test-reporter') === 0 ? ['--test-reporter=spec'] : [];
    const missing = own.length + count('--test-reporter') + 1 - count('--test-reporter-destination');
    return [
      ...process.execArgv.filter((arg) => arg !== '--'),
      ...own,
      `--test-reporter=${path.join(__dirname, 'node-test-reporter.cjs')}`,
      ...Array(Math.max(missing, 0)).fill('--test-reporter-destination=stdout'),
      ...process.argv.slice(1),
    ];
  },

  // Node starts a process for each test file. Ending the unwanted ones leaves it to the
  // project's own arguments which files are tests at all.
  leaveUnlessSelected(entry) {
    if (!process.env.NODE_TEST_CONTEXT || process.env.AUTOFIXD_IN_TEST_FILE) return;
    process.env.AUTOFIXD_IN_TEST_FILE = '1';
    if (selection()?.includes(entry) === false) process.exit(0);
  },
};
