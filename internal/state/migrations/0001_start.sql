-- +goose Up
-- Times are Unix milliseconds, and money is in ten-billionths of a dollar.

CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    started_by TEXT    NOT NULL,
    dry_run    INTEGER NOT NULL,
    status     TEXT    NOT NULL,
    started    INTEGER NOT NULL,
    ended      INTEGER,
    summary    TEXT    NOT NULL DEFAULT ''
);

CREATE TABLE events (
    run     INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number  INTEGER NOT NULL,
    time    INTEGER NOT NULL,
    project TEXT    NOT NULL,
    task    TEXT    NOT NULL,
    kind    TEXT    NOT NULL,
    text    TEXT    NOT NULL,
    usage   TEXT,
    PRIMARY KEY (run, number)
);

-- Spending outlives its run, so that pruning cannot reset the day's limit.
CREATE TABLE spending (
    run   INTEGER NOT NULL,
    time  INTEGER NOT NULL,
    model TEXT    NOT NULL,
    cost  INTEGER NOT NULL
);
CREATE INDEX spending_by_time ON spending (time);
CREATE INDEX spending_by_run ON spending (run);

-- patch and objects hold a staged change until its case ends.
CREATE TABLE cases (
    id       TEXT PRIMARY KEY,
    project  TEXT NOT NULL,
    document TEXT NOT NULL,
    patch    BLOB,
    objects  BLOB
);
CREATE INDEX cases_by_project ON cases (project);

-- Every forge account that has opened something for a project.
CREATE TABLE authors (
    project TEXT NOT NULL,
    author  TEXT NOT NULL,
    PRIMARY KEY (project, author)
);

-- How far in time the schedule, and each project's errors, have been dealt with.
CREATE TABLE marks (
    name TEXT PRIMARY KEY,
    time INTEGER NOT NULL
);

-- A run whose stop a person has asked for, from any process.
CREATE TABLE stops (
    run INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE
);

-- Chat messages. next is null once one is sent or given up.
CREATE TABLE letters (
    id          TEXT    NOT NULL,
    destination TEXT    NOT NULL,
    document    TEXT    NOT NULL,
    written     INTEGER NOT NULL,
    tries       INTEGER NOT NULL DEFAULT 0,
    next        INTEGER,
    PRIMARY KEY (id, destination)
);
CREATE INDEX letters_by_next ON letters (next);

CREATE TABLE bug_reports (
    id       TEXT    PRIMARY KEY,
    made     INTEGER NOT NULL,
    document TEXT    NOT NULL
);

-- When a person was last seen following a run.
CREATE TABLE attendance (
    run  INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    seen INTEGER NOT NULL
);

-- question is the number of the event that asked.
CREATE TABLE decisions (
    run      INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    question INTEGER NOT NULL,
    decision TEXT    NOT NULL,
    PRIMARY KEY (run, question)
);

-- Each case as its run left it.
CREATE TABLE results (
    run      INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    document TEXT    NOT NULL
);
CREATE INDEX results_by_run ON results (run);

-- A project's open merge requests, as its last run found them.
CREATE TABLE waiting (
    project  TEXT PRIMARY KEY,
    document TEXT NOT NULL
);

-- What became of each merge request. Like its case, it outlives its runs.
CREATE TABLE fates (
    project  TEXT NOT NULL,
    url      TEXT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (project, url)
);

-- The last follow-up that had nothing to do.
CREATE TABLE idle_runs (
    run INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE
);
