"""The tables of a new database. migrations.py brings an older one to the same shape."""

SCHEMA = """
-- THE MAILBOX, as last seen

CREATE TABLE folders (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    uidvalidity INTEGER NOT NULL,
    uidnext INTEGER NOT NULL,
    count INTEGER NOT NULL,
    mark INTEGER NOT NULL,  -- the highest UID seen
    looked_at REAL NOT NULL,
    modseq INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE renames (old TEXT PRIMARY KEY, name TEXT NOT NULL, was_junk INTEGER NOT NULL) WITHOUT ROWID;

-- One copy of a message. With no identity, its header is yet to be read.
CREATE TABLE places (
    folder TEXT NOT NULL REFERENCES folders ON UPDATE CASCADE ON DELETE CASCADE,
    uid INTEGER NOT NULL,
    identity BLOB REFERENCES messages ON DELETE CASCADE,
    flags INTEGER NOT NULL DEFAULT 0,
    size INTEGER NOT NULL DEFAULT 0,
    is_backlog INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (folder, uid)
) WITHOUT ROWID;
CREATE INDEX places_of ON places (identity);
CREATE INDEX places_failing ON places (failures) WHERE failures > 0;

CREATE TABLE messages (
    -- What it is
    identity BLOB PRIMARY KEY,
    likeness BLOB NOT NULL,  -- the same for two deliveries of one message
    subject TEXT NOT NULL,
    received REAL NOT NULL,
    delivered REAL,
    first_seen REAL NOT NULL,
    category TEXT,  -- NULL until its text has been read
    clue_version INTEGER NOT NULL DEFAULT 0,  -- 0: no clues are stored
    is_impostor INTEGER,  -- 1: a note said so; NULL: not checked
    -- Its Author
    sender TEXT NOT NULL,
    sender_name TEXT,
    behind TEXT NOT NULL DEFAULT '',
    answers TEXT NOT NULL DEFAULT '',
    is_bulk INTEGER NOT NULL DEFAULT 0,
    is_post INTEGER NOT NULL DEFAULT 0,
    stamp TEXT NOT NULL,
    stamp_is_certain INTEGER NOT NULL,
    authenticity TEXT NOT NULL,
    relay TEXT NOT NULL,
    -- Its Record, but for the stays
    inherited TEXT,
    inherited_at REAL,
    forgotten_stays INTEGER NOT NULL DEFAULT 0,
    unblocked_stays INTEGER NOT NULL DEFAULT 0,
    task INTEGER NOT NULL DEFAULT 0,
    torn_since REAL,
    settling_since REAL,
    -- A cache of its latest stay and its Meaning, which can be rebuilt from the record
    home TEXT,
    since REAL NOT NULL DEFAULT 0,
    evidence TEXT,
    label TEXT,
    is_correction INTEGER NOT NULL DEFAULT 0,
    learned_at REAL,
    is_blocking INTEGER NOT NULL DEFAULT 0,
    is_allowing INTEGER NOT NULL DEFAULT 0,
    placed_in TEXT,
    placed_at REAL
);
CREATE INDEX messages_alike ON messages (likeness);
CREATE INDEX messages_seen ON messages (first_seen);
CREATE INDEX messages_from ON messages (sender, received);
CREATE INDEX messages_waiting ON messages (received) WHERE task;
CREATE INDEX messages_torn ON messages (torn_since) WHERE torn_since IS NOT NULL;
CREATE INDEX messages_settling ON messages (settling_since)
    WHERE settling_since IS NOT NULL AND label IS NULL;
CREATE INDEX messages_taught ON messages (sender, is_correction, received, label) WHERE label IS NOT NULL;
CREATE INDEX messages_lessons ON messages (label, clue_version, received) WHERE label IS NOT NULL;
CREATE INDEX messages_corrected ON messages (label, learned_at) WHERE is_correction;
CREATE INDEX messages_blocking ON messages (sender) WHERE is_blocking;
CREATE INDEX messages_allowing ON messages (sender) WHERE is_allowing;
CREATE INDEX messages_placed ON messages (sender, category, placed_at) WHERE placed_in IS NOT NULL;
CREATE INDEX messages_placed_unread ON messages (clue_version, category) WHERE placed_in IS NOT NULL;

-- A message's hashed clues
CREATE TABLE features (
    identity BLOB NOT NULL UNIQUE REFERENCES messages ON DELETE CASCADE,
    sketch BLOB NOT NULL,
    tokens BLOB NOT NULL
);

-- THE HISTORY

-- Each time that a message spent in one folder
CREATE TABLE stays (
    identity BLOB NOT NULL REFERENCES messages ON DELETE CASCADE,
    number INTEGER NOT NULL,
    folder TEXT NOT NULL,
    role TEXT,
    since REAL NOT NULL,
    cause TEXT NOT NULL DEFAULT 'found',
    flags INTEGER NOT NULL DEFAULT 0,
    settled_at REAL,
    is_mass INTEGER NOT NULL DEFAULT 0,
    is_doubted INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (identity, number)
) WITHOUT ROWID;
CREATE INDEX stays_gestures ON stays (since)
    WHERE (cause IN ('owner', 'junk keyword', 'good keyword') OR role = 'block');
CREATE INDEX stays_doubted ON stays (folder) WHERE is_doubted;

-- Every correction, also one that a later move replaced. taught: spam, ham, or place for a move into folder.
CREATE TABLE corrections (
    identity BLOB NOT NULL REFERENCES messages ON DELETE CASCADE,
    taught TEXT NOT NULL,
    taught_at REAL NOT NULL,
    folder TEXT
);
CREATE INDEX corrections_of ON corrections (identity);

-- What the Sent folder tells. kind: recipient, own_address, own_message (with its recipients) or list.
-- A recipient whose mail has come up also has one of the kinds brief and full.
CREATE TABLE sent (
    kind TEXT,
    value TEXT,
    sent_at REAL NOT NULL,
    recipients TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (kind, value)
) WITHOUT ROWID;

-- What the commands allow and block have said. list: allow, block, or none once the entry was removed.
CREATE TABLE listed (entry TEXT PRIMARY KEY, list TEXT NOT NULL) WITHOUT ROWID;

-- OUR OWN ACTS

CREATE TABLE decisions (
    identity BLOB NOT NULL UNIQUE REFERENCES messages ON DELETE CASCADE,
    decided_at REAL NOT NULL,
    verdict TEXT NOT NULL,
    score REAL NOT NULL,
    threshold REAL NOT NULL,
    rule TEXT,
    bias REAL NOT NULL,
    clues TEXT NOT NULL,
    rest_count INTEGER NOT NULL,
    moved_from TEXT,
    moved_to TEXT,
    moved_at REAL,
    undone_at REAL,
    group_weights TEXT NOT NULL DEFAULT '[]',
    in_junk INTEGER NOT NULL DEFAULT 0,  -- it lay there when it was judged
    sweep TEXT,  -- the id of the sweep that decided it
    word BLOB  -- the carer's word that decided it
);
CREATE INDEX decisions_by_time ON decisions (decided_at);
CREATE INDEX decisions_moved ON decisions (moved_at) WHERE moved_at IS NOT NULL;

-- A move is written here before the server hears of it.
CREATE TABLE intents (
    identity BLOB NOT NULL REFERENCES messages ON DELETE CASCADE,
    folder TEXT NOT NULL REFERENCES folders ON UPDATE CASCADE ON DELETE CASCADE,
    uid INTEGER NOT NULL,
    target TEXT NOT NULL REFERENCES folders ON UPDATE CASCADE ON DELETE CASCADE,
    target_mark INTEGER NOT NULL,
    planned_at REAL NOT NULL,
    purpose INTEGER NOT NULL,
    step TEXT NOT NULL,
    refusal TEXT,
    PRIMARY KEY (identity, folder, uid)
) WITHOUT ROWID;

-- LOOKING AFTER SOMEONE. See care.py.

-- In the ward's database: the likely scams, and the carer's words that we have acted on
CREATE TABLE scams (
    identity BLOB PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    doubt TEXT NOT NULL,
    found_at REAL NOT NULL,
    is_gathered INTEGER NOT NULL DEFAULT 0,
    note BLOB,  -- the identity of the note that told the carer
    noted_at REAL
) WITHOUT ROWID;
CREATE INDEX scams_told ON scams (note);
CREATE TABLE heeded (word BLOB PRIMARY KEY, said_at REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX decisions_for_word ON decisions (word) WHERE word IS NOT NULL;

-- In the carer's database
CREATE TABLE scam_notes (
    identity BLOB PRIMARY KEY,
    junked_at REAL,
    seen_at REAL NOT NULL,
    folder TEXT,  -- these four tell of its copy in the inbox, if it has one
    uidvalidity INTEGER,
    uid INTEGER,
    flags INTEGER
) WITHOUT ROWID;

-- BOOKKEEPING

-- Single values, as JSON. See memos.py.
CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The revision counts changes to what a fit would read, so that a stale model is never missed.
CREATE TABLE revision (latest INTEGER NOT NULL, latest_correction INTEGER NOT NULL);
INSERT INTO revision VALUES (0, 0);
CREATE TRIGGER lesson_changed AFTER UPDATE OF evidence, clue_version ON messages
WHEN old.evidence || nullif(old.clue_version, 0) IS NOT new.evidence || nullif(new.clue_version, 0)
BEGIN
    UPDATE revision SET
        latest = latest + 1,
        latest_correction = iif(old.is_correction OR new.is_correction, latest + 1, latest_correction);
END;
"""
