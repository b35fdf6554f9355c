-- Times are Unix seconds. Columns that hold JSON say so.

CREATE TABLE notes (
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    minute INTEGER,
    home TEXT NOT NULL,
    heading TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    sketch BLOB NOT NULL,
    in_first_reading INTEGER NOT NULL,
    gone INTEGER NOT NULL,
    dated INTEGER,
    UNIQUE (source, id)
);

CREATE TABLE findings (
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    -- pending, snoozed, approved, dismissed, or withdrawn when its detector no longer raises it
    status TEXT NOT NULL,
    draft TEXT NOT NULL, -- JSON
    notes TEXT NOT NULL, -- JSON: the cited notes as they were shown
    wording TEXT, -- JSON
    rank INTEGER NOT NULL DEFAULT 0,
    raised INTEGER NOT NULL,
    decided INTEGER,
    snoozed_until INTEGER,
    reopened TEXT,
    notified INTEGER
);

CREATE TABLE operations (
    id INTEGER PRIMARY KEY,
    finding TEXT NOT NULL REFERENCES findings (id),
    label TEXT NOT NULL,
    is_undo INTEGER NOT NULL,
    -- open while being written; then done, or lost if a compaction dropped it afterwards
    state TEXT NOT NULL,
    -- it has been seen in a log that was compacted after it
    confirmed INTEGER NOT NULL DEFAULT 0,
    time INTEGER NOT NULL,
    parts TEXT NOT NULL -- JSON: the exact before and after in each source
);

CREATE INDEX operations_by_state ON operations (state, confirmed);
CREATE INDEX operations_by_finding ON operations (finding);

CREATE TABLE memos (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);
