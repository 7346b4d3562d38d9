// What the hooks of Node's test runners share.
'use strict';
const fs = require('node:fs');
const path = require('node:path');

/**
 * @typedef {object} Runner
 * @property {string} name
 * @property {(entry: string) => boolean} matches Whether this process, started on entry, is the runner.
 * @property {(entry: string, args: string[], report: string) => string[]} commandLine The arguments for node.
 * @property {(args: string[]) => string | undefined} [wantedReport] Where the command itself asks for that report.
 */

/**
 * @typedef {object} Result
 * @property {string} file An absolute path.
 * @property {string[]} titles From the outermost group to the test.
 * @property {'passed' | 'failed' | 'skipped' | 'unloaded'} status
 * @property {string} [output]
 * @property {boolean} [derived] The status follows from the test's subtests.
 */

const hooks = path.dirname(__dirname);

/** @returns {string[] | undefined} The files to run, when not all are wanted. */
function selection() {
  const file = path.join(hooks, 'only');
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').filter(Boolean) : undefined;
}

/** @returns {string[]} The selection as regular expressions, which is how Jest takes files. */
function patterns() {
  return (selection() ?? []).map((file) => `^${file.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`);
}

/**
 * @param {string} runner
 * @returns {string} A new folder for one call of it.
 */
function begin(runner) {
  for (let number = 1; ; number++) {
    const folder = path.join(hooks, 'calls', String(number));
    try {
      fs.mkdirSync(folder);
      fs.writeFileSync(path.join(folder, 'runner'), runner);
      fs.writeFileSync(path.join(folder, 'dir'), process.cwd());
      return folder;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
  }
}

/**
 * Adds a line to a file of the running call.
 * @param {'report' | 'fault'} name
 * @param {string} line
 */
function append(name, line) {
  fs.appendFileSync(path.join(String(process.env.AUTOFIXD_IN_RUNNER), name), line + '\n');
}

/** @param {Result} result */
function record(result) {
  append('report', JSON.stringify(result));
}

/**
 * Removes options that a runner refuses to be given twice.
 * @param {string[]} args
 * @param {RegExp} names
 * @param {RegExp} value What the word after such an option looks like when it is its value.
 * @returns {string[]}
 */
function without(args, names, value) {
  return args.filter((arg, i) => !names.test(arg.split('=')[0]) && !(names.test(args[i - 1] ?? '') && value.test(arg)));
}

module.exports = { selection, patterns, begin, append, record, without };
