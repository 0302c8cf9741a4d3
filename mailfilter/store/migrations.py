"""Bring a stored database to the shape in schema.py. A released step never changes."""

_FORMAT_2 = """
ALTER TABLE notes RENAME TO facts;
INSERT INTO facts SELECT 'model',
    '{"revision":' || coalesce((SELECT value FROM facts WHERE key = 'accepted_revision'), 0)
    || ',"levels":' || value || '}' FROM facts WHERE key = 'calibration';
INSERT INTO facts SELECT 'upkeep', '{"has_baseline":' || value || '}' FROM facts WHERE key = 'has_baseline';
INSERT INTO facts SELECT 'digest', '{"sent_at":' || value || '}' FROM facts WHERE key = 'digest_at';
UPDATE facts SET value = replace(replace(replace(value, ',', ',"size":'), '[', '{"since":'), ']', '}')
    WHERE key = 'traffic';

CREATE TABLE renames (old TEXT PRIMARY KEY, name TEXT NOT NULL, was_junk INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO renames SELECT renamed.key, renamed.value, renamed.value IN (
    SELECT junk.value FROM facts, json_each(facts.value) AS junk WHERE facts.key = 'renamed_junk'
) FROM facts, json_each(facts.value) AS renamed WHERE facts.key = 'new_names';
DELETE FROM facts WHERE value = 'null'
    OR key NOT IN ('model', 'upkeep', 'digest', 'traffic', 'fit', 'caution', 'last_pass');

ALTER TABLE folders ADD modseq INTEGER NOT NULL DEFAULT 0;
UPDATE places SET flags = flags | 8;  -- Flags.KEYWORDS_UNKNOWN
-- Sent is read again, to take back the trust that automatic replies earned.
UPDATE places SET identity = NULL, is_backlog = 1
    WHERE folder IN (SELECT name FROM folders WHERE role = 'sent');

ALTER TABLE intents RENAME is_undo TO purpose;
ALTER TABLE intents ADD refusal TEXT;
ALTER TABLE decisions ADD group_weights TEXT NOT NULL DEFAULT '[]';
ALTER TABLE decisions ADD in_junk INTEGER NOT NULL DEFAULT 0;  -- it lay there when it was judged
ALTER TABLE sent ADD recipients TEXT NOT NULL DEFAULT '';  -- of an own_message. A fourth kind: list.
CREATE TABLE listed (entry TEXT PRIMARY KEY, list TEXT NOT NULL) WITHOUT ROWID;

DROP TRIGGER correction_made;
DROP TRIGGER lesson_changed;
DROP INDEX messages_taught;
DROP INDEX messages_lessons;
ALTER TABLE messages RENAME is_waiting TO task;
ALTER TABLE messages RENAME has_features TO clue_version;  -- 0: no clues are stored
ALTER TABLE messages ADD sender_name TEXT;
ALTER TABLE messages ADD behind TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD answers TEXT NOT NULL DEFAULT '';
ALTER TABLE messages ADD is_bulk INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD is_post INTEGER NOT NULL DEFAULT 0;
-- label and is_correction follow from these three, and are kept for the indexes.
ALTER TABLE messages ADD evidence TEXT;
ALTER TABLE messages ADD former TEXT;
ALTER TABLE messages ADD hold TEXT;
ALTER TABLE messages ADD left_junk INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD is_blocking INTEGER NOT NULL DEFAULT 0;
UPDATE messages SET subject = without_codes(subject), evidence = CASE
    WHEN label IS NULL THEN NULL
    WHEN is_correction THEN iif(label = 'spam', 'junked', 'rescued')
    WHEN label = 'spam' THEN iif(
        identity IN (SELECT identity FROM decisions WHERE verdict = 'spam'), 'left by us', 'left by host'
    )
    WHEN identity IN (SELECT identity FROM places WHERE flags & 2) THEN 'valued'
    ELSE 'read'
END;
CREATE INDEX messages_taught ON messages (sender, is_correction, received, label) WHERE label IS NOT NULL;
CREATE INDEX messages_lessons ON messages (label, clue_version, received) WHERE label IS NOT NULL;
CREATE INDEX messages_said ON messages (learned_at) WHERE evidence IN ('junked', 'rescued');
CREATE INDEX messages_held ON messages (hold) WHERE hold IS NOT NULL;
CREATE INDEX messages_blocking ON messages (sender) WHERE is_blocking;

CREATE TRIGGER correction_made AFTER UPDATE OF learned_at, hold ON messages
WHEN new.is_correction AND new.hold IS NULL AND NOT EXISTS (
    SELECT 1 FROM corrections WHERE identity = new.identity AND taught_at = new.learned_at
)
BEGIN
    INSERT INTO corrections VALUES (new.identity, new.label, new.learned_at);
END;
CREATE TRIGGER lesson_changed AFTER UPDATE OF evidence, former, hold, clue_version ON messages
WHEN iif(old.hold IS NULL, old.evidence, old.former) || nullif(old.clue_version, 0)
    IS NOT iif(new.hold IS NULL, new.evidence, new.former) || nullif(new.clue_version, 0)
BEGIN
    UPDATE revision SET
        latest = latest + 1,
        latest_correction = iif(old.is_correction OR new.is_correction, latest + 1, latest_correction);
END;
"""

_FORMAT_3 = """
-- What happened to each message. Its evidence, label and block in messages follow from this.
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

-- Each message gets the stays that its conclusions tell of: in Block, where it came from, and its home.
INSERT INTO stays (identity, number, folder, role, since)
    SELECT identity, 1, '', 'block', since FROM messages WHERE is_blocking AND home IS NOT 'block';
INSERT INTO stays (identity, number, folder, role, since)
    SELECT identity, 1, '', CASE
        WHEN hold = 'mass' AND evidence = 'junked' THEN 'inbox'
        WHEN hold IS NULL THEN 'unsure'
        WHEN identity IN (SELECT identity FROM decisions WHERE verdict = 'unsure') THEN 'unsure'
        ELSE 'junk'
    END, since FROM messages WHERE NOT is_blocking AND (left_junk OR hold = 'mass');
INSERT INTO stays SELECT
    identity,
    1 + (identity IN (SELECT identity FROM stays)),
    coalesce((SELECT folder FROM places p JOIN folders ON name = folder
        WHERE p.identity = m.identity AND role = home ORDER BY flags & 4), ''),
    home,
    iif(hold IS NOT NULL AND evidence IN ('junked', 'rescued'), learned_at, since),
    CASE
        WHEN hold IS NOT NULL AND evidence IN ('junked', 'rescued') THEN 'owner'
        WHEN home = 'junk' AND identity IN (SELECT identity FROM decisions WHERE verdict = 'spam') THEN 'us'
        WHEN home = 'block' THEN 'blocked'
        ELSE 'found'
    END,
    coalesce((SELECT max(flags & 3) FROM places p WHERE p.identity = m.identity), 0),
    iif(hold IS NOT NULL AND evidence NOT IN ('junked', 'rescued'), learned_at, NULL),
    hold IS 'mass',
    coalesce(hold != 'mass', 0)
FROM messages m;

DROP TRIGGER correction_made;
DROP TRIGGER lesson_changed;
DROP INDEX messages_unsettled;
DROP INDEX messages_said;
DROP INDEX messages_held;
ALTER TABLE messages ADD inherited_at REAL;
ALTER TABLE messages ADD settling_since REAL;
ALTER TABLE messages ADD is_impostor INTEGER;  -- 1: a note said so; NULL: not checked
-- Older SQLite cannot drop a column, so four are given new values here, and then new names.
UPDATE messages SET
    evidence = iif(hold IS NULL, evidence, former),
    hold = iif(hold IS NULL, evidence, former),
    former = NULL,
    is_forgotten = is_forgotten * (SELECT count(*) FROM stays s WHERE s.identity = messages.identity),
    left_junk = iif(home IS 'block' AND NOT is_blocking, 1 + left_junk, 0),
    inherited_at = iif(label IS NULL, NULL, learned_at),
    settling_since = iif(evidence IS NULL AND NOT is_forgotten AND EXISTS (
        SELECT 1 FROM places p WHERE p.identity = messages.identity AND (home = 'junk' OR flags & 1)
    ) AND home IN ('junk', 'inbox', 'other', 'all'), since, NULL),
    task = iif(hold IN ('folder', 'unreviewed'), 6, task);  -- Task.REVIEW
ALTER TABLE messages RENAME hold TO inherited;
ALTER TABLE messages RENAME former TO category;  -- NULL until its text has been read
ALTER TABLE messages RENAME is_forgotten TO forgotten_stays;
ALTER TABLE messages RENAME left_junk TO unblocked_stays;
ALTER TABLE messages ADD is_allowing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE messages ADD placed_in TEXT;
ALTER TABLE messages ADD placed_at REAL;
CREATE INDEX messages_allowing ON messages (sender) WHERE is_allowing;
CREATE INDEX messages_placed ON messages (sender, category, placed_at) WHERE placed_in IS NOT NULL;
CREATE INDEX messages_placed_unread ON messages (clue_version, category) WHERE placed_in IS NOT NULL;
CREATE INDEX messages_settling ON messages (settling_since)
    WHERE settling_since IS NOT NULL AND label IS NULL;

CREATE TRIGGER correction_made AFTER UPDATE OF learned_at ON messages
WHEN new.is_correction AND new.learned_at IS NOT new.inherited_at AND NOT EXISTS (
    SELECT 1 FROM corrections WHERE identity = new.identity AND taught_at = new.learned_at
)
BEGIN
    INSERT INTO corrections VALUES (new.identity, new.label, new.learned_at);
END;
CREATE TRIGGER lesson_changed AFTER UPDATE OF evidence, clue_version ON messages
WHEN old.evidence || nullif(old.clue_version, 0) IS NOT new.evidence || nullif(new.clue_version, 0)
BEGIN
    UPDATE revision SET
        latest = latest + 1,
        latest_correction = iif(old.is_correction OR new.is_correction, latest + 1, latest_correction);
END;

UPDATE facts SET value = json_remove(value, '$.is_refused') WHERE key = 'fit';
UPDATE facts SET value = json_remove(value, '$.revision') WHERE key = 'model';
-- The one threshold becomes that of each category.
UPDATE facts SET value = (
    SELECT json_remove(
        json_set(
            facts.value,
            '$.levels.thresholds', json_array(spam, spam, spam),
            '$.levels.unsure_thresholds', json_array(unsure, unsure, unsure)
        ),
        '$.levels.threshold', '$.levels.unsure_threshold', '$.levels.cautious_threshold',
        '$.levels.expected_ham_junked', '$.levels.expected_spam_missed'
    ) FROM (
        SELECT json_extract(facts.value, '$.levels.threshold') AS spam,
            json_extract(facts.value, '$.levels.unsure_threshold') AS unsure
    )
) WHERE key = 'model' AND json_type(value, '$.levels') = 'object';

CREATE INDEX messages_from ON messages (sender, received);
-- Format 1 kept no names, and not whom each message was sent to. Its recipients share its date.
UPDATE messages SET sender_name = '' WHERE sender_name IS NULL;
INSERT OR REPLACE INTO sent SELECT kind, value, sent_at, addresses FROM sent JOIN (
    SELECT sent_at, group_concat(value, ' ') AS addresses FROM sent WHERE kind = 'recipient' GROUP BY sent_at
) USING (sent_at) WHERE kind = 'own_message' AND recipients = '';
"""

_FORMAT_4 = """
DROP TRIGGER correction_made;
ALTER TABLE corrections ADD folder TEXT;
INSERT INTO corrections SELECT identity, 'place', placed_at, placed_in
    FROM messages JOIN stays USING (identity)
    WHERE placed_in IS NOT NULL AND cause = 'owner' AND stays.since = placed_at
    AND NOT (is_correction AND learned_at = placed_at);
ALTER TABLE decisions ADD sweep TEXT;
UPDATE facts SET value = json_set(value, '$.has_stale_meanings', json('true')) WHERE key = 'upkeep';
"""

_FORMAT_5 = """
ALTER TABLE decisions ADD word BLOB;
CREATE TABLE scams (
    identity BLOB PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    doubt TEXT NOT NULL,
    found_at REAL NOT NULL,
    is_gathered INTEGER NOT NULL DEFAULT 0,
    note BLOB,
    noted_at REAL
) WITHOUT ROWID;
CREATE INDEX scams_told ON scams (note);
CREATE TABLE heeded (word BLOB PRIMARY KEY, said_at REAL NOT NULL) WITHOUT ROWID;
CREATE INDEX decisions_for_word ON decisions (word) WHERE word IS NOT NULL;
CREATE TABLE scam_notes (
    identity BLOB PRIMARY KEY,
    junked_at REAL,
    seen_at REAL NOT NULL,
    folder TEXT,
    uidvalidity INTEGER,
    uid INTEGER,
    flags INTEGER
) WITHOUT ROWID;
"""

STEPS = {1: _FORMAT_2, 2: _FORMAT_3, 3: _FORMAT_4, 4: _FORMAT_5}  # by the format that each starts from
FORMAT = len(STEPS) + 1
