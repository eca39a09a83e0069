-- A history as schema version 1 stores it. Every later release must open this file unchanged.
PRAGMA user_version = 1;
CREATE TABLE decisions (
    id TEXT PRIMARY KEY, time REAL NOT NULL, agent TEXT NOT NULL,
    description TEXT NOT NULL, paths TEXT NOT NULL, final INTEGER NOT NULL,
    applied INTEGER NOT NULL, reason TEXT NOT NULL, reply TEXT NOT NULL,
    diff TEXT NOT NULL, undo TEXT NOT NULL);
CREATE INDEX decisions_by_time ON decisions (time);
INSERT INTO decisions VALUES (
    'k3f9q2xa7m', 1798876800.5, 'Codex', 'Raise it', '["/project/f"]', 1, 1, 'fine',
    '{"status": "accepted", "fields": {"id": "k3f9q2xa7m", "version": "v2-77aa01c2b910", "replacements": 1, "saved": "yes"}, "body": "The developer says: fine", "files": []}',
    '--- /project/f (applied)
@@ -1,1 +1,1 @@
-limit = 10
+limit = 20',
    '[["/project/f", false, "77aa01c2b9105e3d", [[8, "limit = ", "2", "0\n", "1"]]]]');
