'use strict';
const path = require('node:path');
const { without } = require('./call.cjs');

/** @type {import('./call.cjs').Runner} */
module.exports = {
  name: 'Mocha',
  matches: (entry) => /\/mocha\/bin\/_?mocha(\.js)?$/.test(entry),
  commandLine: (entry, args) => [
    ...process.execArgv,
    entry,
    ...without(without(args, /^(-b|--bail)$/, /^(true|false)$/), /^(-R|--reporter)$/, /./).filter((arg) => arg !== '--'),
    '--no-bail',
    `--reporter=${path.join(__dirname, 'mocha-reporter.cjs')}`,
  ],
};
