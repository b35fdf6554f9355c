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
