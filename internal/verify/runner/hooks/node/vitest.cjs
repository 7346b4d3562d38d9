'use strict';
const path = require('node:path');
const { selection, without } = require('./call.cjs');

/** @type {import('./call.cjs').Runner} */
module.exports = {
  name: 'Vitest',
  matches: (entry) => entry.endsWith('/vitest/vitest.mjs'),
  commandLine(entry, args, report) {
    const own = without(without(args, /^--(bail|passWithNoTests)$/, /^(\d+|true|false)$/), /^--(reporter|outputFile(\.\w+)?)$/, /./);
    return [
      ...process.execArgv,
      entry,
      ...own.filter((arg) => arg !== '--'),
      '--passWithNoTests',
      '--bail=0',
      '--reporter=default',
      '--reporter=json',
      `--reporter=${path.join(__dirname, 'vitest-reporter.mjs')}`,
      `--outputFile.json=${report}`,
      ...(selection() ?? []),
    ];
  },
};
