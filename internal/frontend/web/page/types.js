// What the server sends, and what the modules share. Only type checkers read this file.

/**
 * @typedef {'ready' | 'draft' | 'issue_only' | 'skipped' | 'failed'} Outcome
 * @typedef {'running' | 'finished' | 'failed' | 'interrupted'} RunStatus
 * @typedef {{label: string, text: string}} Sample
 * @typedef {{notice: string, projects: string[] | null, samples: Sample[] | null, only_run: number, only_backtests: boolean, description_limit: number}} Site
 * @typedef {{project?: string, issue?: string, force?: boolean, words?: string}} Order
 * @typedef {{runs: Run[], errors: Standing[], holds: {run: number, text: string}[], next_run?: string}} Home
 * @typedef {{project?: string, task?: string}} Scope
 * @typedef {Scope & {text: string}} LiveOutput
 * @typedef {{model: string, input_tokens: number, cached_tokens: number, output_tokens: number, cost_ticks: number}} Usage
 * @typedef {{number: number, time: string, project?: string, task?: string, kind: string, text: string, usage?: Usage}} RunEvent
 * @typedef {{code: string, text: string, detail?: string}} Reason
 * @typedef {{outcome: Outcome, proven: boolean, stopped?: boolean, reasons: Reason[] | null}} Verdict
 * @typedef {{label: string, code: string, before: string, after: string}} Row
 * @typedef {{words?: string, names?: string[], reasons?: Reason[], rows?: Row[], lines?: string, command?: string, output?: string}} Part
 * @typedef {{label: string, meaning: string, unchecked: boolean, verdict: Part[] | null, evidence: Part[] | null}} Ruling
 * @typedef {{name: string, upstream: boolean, ended: string, totals: string, cases: BacktestCase[]}} Backtest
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
 * @property {Ruling | null} ruling
 * @property {Standing} [standing]
 * @property {{root_cause: string, change: string, before_deploy?: string}} words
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
 * @property {Standing} [standing]
 */

/**
 * @typedef {object} Standing
 * @property {string} project
 * @property {string} name
 * @property {string} title
 * @property {string} state
 * @property {string} label
 * @property {boolean} draft
 * @property {boolean} proven
 * @property {boolean} returned
 * @property {string[]} [reviewers]
 * @property {string} [why]
 * @property {string} [before_deploy]
 * @property {string} [since]
 * @property {string} merge_request_url
 * @property {string} issue_url
 * @property {number} run
 */

/**
 * @typedef {object} BacktestCase
 * @property {string} commit
 * @property {string} subject
 * @property {string} skipped
 * @property {Outcome} outcome
 * @property {Reason[] | null} reasons
 * @property {boolean} right
 * @property {number} turns
 * @property {number} cost_usd
 * @property {string} given
 * @property {string} note
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(signal: AbortSignal) => void} show keeps it current until the signal ends
 * @property {(part?: string) => void} [choose] is given the rest of the address
 */

export {};
