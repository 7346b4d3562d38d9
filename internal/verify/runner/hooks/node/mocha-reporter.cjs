'use strict';
const { append, record, selection } = require('./call.cjs');

/**
 * Drops the tests of unwanted files. Naming files on the command line would add to the
 * project's list, and ignoring the others would lose the root hooks in them.
 * @param {import('mocha').Suite} root
 * @param {string[]} files
 */
function prune(root, files) {
  root.suites = root.suites.filter((suite) => files.includes(suite.file));
  root.tests = root.tests.filter((test) => files.includes(test.file));
}

/** @param {import('mocha').Runner} runner */
module.exports = function Reporter(runner) {
  const files = selection();
  if (files) prune(runner.suite, files);

  runner.on('pass', (test) => record({ file: test.file, titles: test.titlePath(), status: 'passed' }));
  runner.on('pending', (test) => record({ file: test.file, titles: test.titlePath(), status: 'skipped' }));
  runner.on('fail', (test, error) => {
    const output = error.stack?.includes(error.message) ? error.stack : `${error.message}\n${error.stack ?? ''}`;
    console.error(`${test.fullTitle()}\n${output}`);
    if (!test.file) return append('fault', output);
    // After a failed hook its tests never start.
    record({ file: test.file, titles: test.titlePath(), status: test.type === 'hook' ? 'unloaded' : 'failed', output });
  });
};
