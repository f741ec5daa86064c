/**
 * The store's format is public: what one release wrote, every later one opens. So a step that has been released is
 * never edited; a change is a new step at the end. `PRAGMA user_version` counts the steps that a file has had.
 */
export const MIGRATIONS: string[] = [
  `
  CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE locks (name TEXT PRIMARY KEY, process TEXT NOT NULL);
  CREATE TABLE done (key TEXT PRIMARY KEY, at INTEGER NOT NULL);
  CREATE TABLE records (key TEXT PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE results (key TEXT PRIMARY KEY, id TEXT NOT NULL, job TEXT NOT NULL, value TEXT NOT NULL);
  CREATE TABLE worktrees (
    folder TEXT PRIMARY KEY, key TEXT, branch TEXT, kept INTEGER NOT NULL DEFAULT 0, used_at INTEGER NOT NULL,
    session TEXT, session_cost REAL NOT NULL DEFAULT 0
  );
  CREATE TABLE jobs (
    id TEXT PRIMARY KEY, key TEXT NOT NULL, job TEXT NOT NULL, process TEXT NOT NULL,
    started_at INTEGER NOT NULL, ended_at INTEGER, outcome TEXT, error TEXT, stop TEXT,
    cost REAL NOT NULL DEFAULT 0, input_tokens INTEGER NOT NULL DEFAULT 0, output_tokens INTEGER NOT NULL DEFAULT 0
  );
  CREATE UNIQUE INDEX one_worker_per_ticket ON jobs (key) WHERE ended_at IS NULL;
  CREATE INDEX jobs_by_end ON jobs (ended_at);
  CREATE TABLE inbox (id INTEGER PRIMARY KEY, job_id TEXT NOT NULL, text TEXT NOT NULL);
  CREATE TABLE activity (
    id INTEGER PRIMARY KEY AUTOINCREMENT, job_id TEXT NOT NULL, at INTEGER NOT NULL, activity TEXT NOT NULL
  );
  CREATE INDEX activity_by_job ON activity (job_id, id);
  CREATE TABLE tasks (
    key TEXT PRIMARY KEY, text TEXT NOT NULL, created_at INTEGER NOT NULL, taken INTEGER NOT NULL DEFAULT 0
  );
  CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, text TEXT NOT NULL, created_at INTEGER NOT NULL,
    ours TEXT UNIQUE
  );
  CREATE TABLE filed (label TEXT PRIMARY KEY, title TEXT NOT NULL, url TEXT, pr INTEGER NOT NULL, at INTEGER NOT NULL);
  CREATE TABLE tokens (
    id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, name TEXT NOT NULL, scopes TEXT NOT NULL,
    created_at INTEGER NOT NULL, expires_at INTEGER, last_used_at INTEGER, revoked_at INTEGER
  );
  `,
  // Format 2 renames fields inside JSON values, which format-1.ts does as it reads them. A store that has been probed
  // has its record of the alerts that were sent. The two facts are caches, which the next probe fills again.
  `
  INSERT INTO facts SELECT 'has-alert-baseline', 'true' FROM facts WHERE name = 'last-probe';
  DELETE FROM facts WHERE name IN ('readings', 'readings-saved-by');
  `,
  `
  CREATE TABLE checks (key TEXT PRIMARY KEY, result TEXT NOT NULL, at INTEGER NOT NULL);
  DELETE FROM facts WHERE name = 'last-readings';
  `,
  // Format 4 has more causes of a pause, and its readings include the rules of each base.
  `
  DELETE FROM facts WHERE name = 'last-readings';
  `,
  `
  ALTER TABLE jobs ADD COLUMN model TEXT;
  CREATE TABLE pruned_jobs (
    key TEXT NOT NULL, pr INTEGER, kind TEXT NOT NULL, model TEXT,
    started_at INTEGER NOT NULL, ended_at INTEGER NOT NULL, cost REAL NOT NULL
  );
  CREATE TABLE corrections (
    id TEXT PRIMARY KEY, pr INTEGER NOT NULL, url TEXT, author TEXT NOT NULL, body TEXT NOT NULL, at INTEGER NOT NULL
  );
  `,
  // Format 6 has more kinds of job, and its readings say what each pull request is stacked on.
  `
  DELETE FROM facts WHERE name = 'readings-4';
  `,
  // Format 7 holds several repositories. What is there stays the first one's, whose keys have no scope.
  `
  ALTER TABLE tasks ADD COLUMN scope TEXT NOT NULL DEFAULT '';
  UPDATE done SET key = '@* ' || key WHERE key GLOB 'paused:*';
  DELETE FROM facts WHERE name = 'readings-6';
  `,
  // Format 8 has jobs that run on other machines.
  `
  ALTER TABLE jobs ADD COLUMN machine TEXT;
  CREATE TABLE homes (key TEXT PRIMARY KEY, machine TEXT NOT NULL, dir TEXT NOT NULL, session TEXT,
    used_at INTEGER NOT NULL, waiting_since INTEGER
  );
  CREATE TABLE remote_jobs (
    id TEXT PRIMARY KEY, run TEXT, applied INTEGER NOT NULL DEFAULT 0, lease_until INTEGER NOT NULL DEFAULT 0, state TEXT
  );
  CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, job_id TEXT NOT NULL, entry TEXT NOT NULL);
  `,
];
