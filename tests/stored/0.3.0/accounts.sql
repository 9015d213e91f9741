PRAGMA journal_mode = delete;
PRAGMA user_version = 0;
BEGIN TRANSACTION;
CREATE TABLE sessions (secret TEXT PRIMARY KEY, token TEXT, until REAL);
CREATE TABLE users (name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT, token TEXT);
INSERT INTO "users" VALUES('ann','admin','fec39079cd49805ef3a6c919bfb1b611cc261b8608f44e34e0426360729bcd88');
INSERT INTO "users" VALUES('bob','viewer',NULL);
COMMIT;
