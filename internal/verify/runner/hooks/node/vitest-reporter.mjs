// Vitest's JSON says nothing of an unhandled rejection, and beside a red test the exit code does not either.
import call from './call.cjs';

export default class UnhandledErrors {
  /**
   * @param {unknown} _files
   * @param {{stack?: string, message?: string}[]} errors
   */
  onTestRunEnd(_files, errors = []) {
    for (const error of errors) call.append('fault', `Unhandled error: ${error.stack ?? error.message}`);
  }
}
