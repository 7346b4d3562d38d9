// Nx's executor calls Jest as a library, so Jest's own program never starts.
'use strict';
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { begin, patterns } = require('./call.cjs');

/** @typedef {typeof import('jest').runCLI} RunCLI */

/** @type {(runCLI: RunCLI) => RunCLI} */
const reporting = (runCLI) => async (options, projects) => {
  const call = begin('Jest');
  const report = { json: true, outputFile: path.join(call, 'report'), bail: 0, passWithNoTests: true };
  process.env.AUTOFIXD_IN_RUNNER = call;
  let success = false;
  try {
    const run = await runCLI({ ...options, ...report, _: [...(options._ ?? []), ...patterns()] }, projects);
    success = run.results.success;
    return { ...run, results: { ...run.results, success: true } };
  } finally {
    delete process.env.AUTOFIXD_IN_RUNNER;
    fs.writeFileSync(path.join(call, 'exit'), success ? '0' : '1');
  }
};

module.exports = {
  /** @type {(entry: string) => boolean} */
  matches: (entry) => /\/node_modules\/nx\//.test(entry),

  watchForJest() {
    const load = Module._load;
    Module._load = function (request, parent, ...rest) {
      const loaded = load.call(this, request, parent, ...rest);
      const byExecutor = request === 'jest' && /\/@(nx|nrwl)\/jest\//.test(parent?.filename ?? '');
      return byExecutor ? { ...loaded, runCLI: reporting(loaded.runCLI) } : loaded;
    };
  },
};
