ALTER TABLE profiles VALIDATE CONSTRAINT profiles_status_check;

DROP INDEX CONCURRENTLY IF EXISTS profiles_by_subject_hash;
CREATE INDEX CONCURRENTLY profiles_by_subject_hash ON profiles (subject_hash(subject));

UPDATE reports SET subject_hash = subject_hash(subject) WHERE subject_hash IS NULL;
DROP INDEX CONCURRENTLY IF EXISTS reports_by_subject_hash;
CREATE INDEX CONCURRENTLY reports_by_subject_hash ON reports (subject_hash, created_at, id);
DROP INDEX CONCURRENTLY IF EXISTS reports_by_subject;
DROP INDEX CONCURRENTLY IF EXISTS reports_by_reason;
CREATE INDEX CONCURRENTLY reports_by_reason ON reports (reason, created_at, id)
WHERE resolution IS NULL;

UPDATE audit_log SET subject_hash = subject_hash_of(person)
WHERE subject_hash IS NULL AND person IS NOT NULL;
DROP INDEX CONCURRENTLY IF EXISTS audit_log_by_subject;
CREATE INDEX CONCURRENTLY audit_log_by_subject ON audit_log (subject_hash, id);

-- The blocks that stand. Each is locked, so that an unblock meanwhile is not undone.
INSERT INTO subject_blocks (blocker_hash, blocked_hash, named, name, active, changed_at)
SELECT subject_hash(blocker.subject), subject_hash(blocked.subject), blocked.id, blocked.name,
    b.active, b.changed_at
FROM blocks b
JOIN profiles blocker ON blocker.id = b.blocker AND blocker.status <> 'deleted'
JOIN profiles blocked ON blocked.id = b.blocked AND blocked.status <> 'deleted'
WHERE NOT EXISTS (
    SELECT FROM subject_blocks
    WHERE (blocked_hash, blocker_hash)
        = (subject_hash(blocked.subject), subject_hash(blocker.subject)))
FOR SHARE OF b
ON CONFLICT DO NOTHING;
