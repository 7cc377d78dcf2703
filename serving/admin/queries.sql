-- name: audit
INSERT INTO audit_log (admin, action, person, details)
VALUES (%(admin)s, %(action)s, %(person)s, %(details)s);
