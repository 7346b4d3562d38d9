'use strict';
const { patterns, without } = require('./call.cjs');

/** @type {import('./call.cjs').Runner} */
module.exports = {
  name: 'Jest',
  matches: (entry) => /\/jest(-cli)?\/bin\/jest\.js$/.test(entry),
  wantedReport: (args) => /\0--output-?[fF]ile[=\0]([^\0]+)/.exec(`\0${args.join('\0')}`)?.[1],
  commandLine(entry, args, report) {
    const own = without(without(args, /^(-b|--bail|--json|--passWithNoTests)$/, /^(\d+|true|false)$/), /^--output-?[fF]ile$/, /./);
    return [
      ...process.execArgv,
      entry,
      // The files come first, or an option that takes a list would swallow them.
      ...patterns(),
      '--passWithNoTests=true',
      '--bail=0',
      '--json',
      `--outputFile=${report}`,
      ...own,
    ];
  },
};
