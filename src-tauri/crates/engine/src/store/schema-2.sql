-- The history: `note_versions` and `decisions` only grow, until a secret is purged or a project forgotten.

-- Which folder of this machine each source is. Its id names no path.
CREATE TABLE sources (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL, -- JSON
    path TEXT NOT NULL,
    UNIQUE (path, kind)
);

CREATE TABLE note_versions (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL REFERENCES sources (id),
    note TEXT NOT NULL,
    project TEXT,
    -- when a pass first saw it
    time INTEGER NOT NULL,
    -- changes with the note, and is NULL, as `content` is, once the note has gone
    stamp TEXT,
    content TEXT -- JSON, masked, with its path from the source's folder
);

CREATE INDEX versions_by_note ON note_versions (source, note, id, stamp);

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    finding TEXT NOT NULL,
    project TEXT,
    -- what the finding became: pending after an undo
    status TEXT NOT NULL,
    time INTEGER NOT NULL,
    notes TEXT NOT NULL -- JSON: the ids of the cited notes
);

-- Version 1 kept every write, but only the last dismissal or snooze of each finding.
INSERT INTO decisions (finding, project, status, time, notes)
SELECT findings.id, draft ->> 'project', made.status, made.time,
    (SELECT json_group_array(value ->> 'note') FROM json_each(draft, '$.notes'))
FROM (
    SELECT finding, iif(is_undo, 'pending', 'approved') AS status, time, id AS turn FROM operations WHERE state = 'done'
    UNION ALL
    SELECT id, status, coalesce(decided, raised), NULL FROM findings WHERE status IN ('dismissed', 'snoozed')
) AS made JOIN findings ON findings.id = made.finding
ORDER BY made.time, made.turn NULLS LAST;

-- JSON: the ids of the notes whose fault its approval took away
ALTER TABLE findings ADD COLUMN mended TEXT;

CREATE INDEX notes_by_source ON notes (source);

-- What waits for a judge. A question is in both tables or in neither.
CREATE TABLE questions (
    id TEXT PRIMARY KEY,
    question TEXT NOT NULL -- JSON, masked
);

CREATE TABLE queue (
    id TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    promise REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE answers (
    id TEXT PRIMARY KEY, -- the question's
    answered INTEGER NOT NULL,
    judgement TEXT NOT NULL -- JSON, masked
);

-- What the user typed to their agents. Both are empty unless the user has agreed.
CREATE TABLE transcripts (
    path TEXT PRIMARY KEY,
    bookmark TEXT NOT NULL -- JSON, masked
);

CREATE TABLE turns (
    id TEXT PRIMARY KEY,
    agent TEXT NOT NULL, -- JSON
    time INTEGER, -- milliseconds
    folder TEXT NOT NULL,
    turn TEXT NOT NULL -- JSON, masked
);

-- How each project stood, whenever a pass found that to have changed.
CREATE TABLE trend (
    project TEXT NOT NULL, -- empty for the notes that have none
    time INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    faults INTEGER NOT NULL,
    PRIMARY KEY (project, time)
) WITHOUT ROWID;

-- What bundles and sync keep between runs, in the lists that `carry/state.rs` names.
CREATE TABLE carried (
    list TEXT NOT NULL,
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON, masked
    PRIMARY KEY (list, scope, name)
);
