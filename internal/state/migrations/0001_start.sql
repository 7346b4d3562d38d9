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
