// What the server sends. Only type checkers read this file.

/**
 * @typedef {'ready' | 'draft' | 'issue_only' | 'skipped' | 'failed'} Outcome
 * @typedef {'running' | 'finished' | 'failed' | 'interrupted'} RunStatus
 * @typedef {{label: string, text: string}} Sample
 * @typedef {{notice: string, projects: string[] | null, samples: Sample[] | null, only_run: number}} Site
 * @typedef {{project?: string, issue?: string, force?: boolean, words?: string}} Order
 * @typedef {{project: string, title: string, url: string, draft: boolean, reviewers: string[] | null, since: string}} Waiting
 * @typedef {{runs: Run[], waiting: Waiting[], next_run?: string}} Home
 * @typedef {{model: string, input_tokens: number, cached_tokens: number, output_tokens: number, cost_ticks: number}} Usage
 * @typedef {{number: number, time: string, project?: string, task?: string, kind: string, text: string, usage?: Usage}} RunEvent
 * @typedef {{passed: number, failed: number, skipped: number}} Tally
 * @typedef {{outcome: Outcome, proven: boolean, reasons: {text: string}[] | null, evidence: Evidence}} Verdict
 */

/**
 * @typedef {object} Run
 * @property {number} id
 * @property {string} started_by
 * @property {boolean} dry_run
 * @property {RunStatus} status
 * @property {boolean} stopping
 * @property {string} started
 * @property {string} [ended]
 * @property {number} cost_usd
 * @property {string} summary
 * @property {Attempt[]} attempts
 */

/**
 * @typedef {object} Attempt
 * @property {string} project
 * @property {string} task
 * @property {string} title
 * @property {Bug} error
 * @property {string} triage
 * @property {Verdict | null} verdict
 * @property {{root_cause: string, change: string}} words
 * @property {string} account
 * @property {string} branch
 * @property {number} cost_usd
 * @property {string} issue
 * @property {string} merge_request
 * @property {string} patch
 */

/**
 * @typedef {object} Bug
 * @property {string} project
 * @property {string} id
 * @property {string} short_id
 * @property {string} title
 * @property {string} culprit
 * @property {string} level
 * @property {string} impact
 * @property {string} permalink
 * @property {string} reported
 * @property {string[]} [frames]
 * @property {Outcome} [handled]
 */

/**
 * @typedef {object} Evidence
 * @property {{name: string, command: string, before: string, after: string}[] | null} checks
 * @property {{name: string, before: string, after: string}[] | null} new_tests
 * @property {Tally | null} suite_before
 * @property {Tally | null} suite_after
 * @property {string[] | null} already_red
 * @property {string} [refusal]
 * @property {string[] | null} flaky
 * @property {string} reproduce
 * @property {string} failure
 * @property {boolean} shows_error
 */

export {};
