// Loaded by every Node process of the test command. One that turns out to be a test runner is
// started again with the flags that make it report.
'use strict';
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { isMainThread } = require('node:worker_threads');
const { begin } = require('./call.cjs');
const nx = require('./nx.cjs');
const nodeTest = require('./node-test.cjs');

/** @type {import('./call.cjs').Runner[]} */
const runners = [nodeTest, require('./vitest.cjs'), require('./jest.cjs'), require('./mocha.cjs')];

/**
 * @param {import('./call.cjs').Runner} runner
 * @param {string} entry
 */
function run(runner, entry) {
  const call = begin(runner.name);
  const report = path.join(call, 'report');
  const { status } = spawnSync(process.execPath, runner.commandLine(entry, process.argv.slice(2), report), {
    stdio: 'inherit',
    env: { ...process.env, AUTOFIXD_IN_RUNNER: call },
  });
  const wanted = runner.wantedReport?.(process.argv.slice(2));
  if (wanted && fs.existsSync(report)) fs.cpSync(report, wanted);
  fs.writeFileSync(path.join(call, 'exit'), String(status ?? 1));
  process.exit(0);
}

// Yarn puts a wrapper of process.execPath first on PATH, which would get round the shim.
function standBehindYarn() {
  // A link and not a variable, which Turborepo would take out of its tasks' environment.
  try {
    fs.symlinkSync(process.execPath, path.join(__dirname, 'node-behind-yarn'));
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
  process.execPath = path.join(__dirname, 'node-for-yarn');
}

if (isMainThread) {
  const script = process.argv[1] ?? '';
  const entry = fs.existsSync(script) ? fs.realpathSync(script) : script;
  if (process.env.AUTOFIXD_IN_RUNNER) {
    nodeTest.leaveUnlessSelected(entry);
  } else {
    const runner = runners.find((candidate) => candidate.matches(entry));
    if (runner) run(runner, entry);
    if (nx.matches(entry)) nx.watchForJest();
    if (/\/yarn(pkg|-[\w.-]+)?(\.c?js)?$/.test(entry)) standBehindYarn();
  }
}
