-- Version 1. docs/database.md describes the tables. Times are Unix seconds, and 0 is "not yet".
-- A list is its items, quoted as for a shell, with blanks between.

CREATE TABLE hardware (
  machine TEXT NOT NULL, location TEXT NOT NULL, status TEXT NOT NULL, reason TEXT NOT NULL,
  kind TEXT NOT NULL, parent TEXT NOT NULL, peer TEXT NOT NULL, position TEXT NOT NULL,
  UNIQUE (location, machine));
CREATE INDEX hardware_not_available ON hardware (machine) WHERE status <> 'available';

CREATE VIEW cables AS
  SELECT machine, location, parent AS source, peer AS destination, status, reason,
         (SELECT name FROM blocks JOIN partitions USING (partition)
          WHERE partitions.machine = hardware.machine AND state <> 'free'
            AND instr(',' || wires || ',', ',' || location || ',')) AS block
  FROM hardware WHERE kind IN ('cable', 'link');

CREATE TABLE partitions (partition TEXT PRIMARY KEY, machine TEXT NOT NULL, kind TEXT NOT NULL);

-- A job's key is its id times 2^20 plus its step, so that a submission appends one row and updates no index.
-- Ended jobs move to a table of their own, so that a restart does not read the history.
CREATE TABLE live_jobs (
  key INTEGER PRIMARY KEY, steps INTEGER, name TEXT, step_name TEXT, comment TEXT,
  uid INTEGER, user TEXT, gid INTEGER,
  partition TEXT, request TEXT, preferences TEXT, booked_block TEXT, reservation TEXT, class TEXT,
  time_limit INTEGER, dependency TEXT, not_before INTEGER, requeue INTEGER, pid INTEGER, pid_birth INTEGER,
  state TEXT, stopping TEXT, reason TEXT, user_hold INTEGER, system_hold INTEGER, attempt INTEGER,
  submit_time INTEGER, queue_time INTEGER, start_time INTEGER, end_time INTEGER, exit_status INTEGER,
  node_count INTEGER, block TEXT, nodes TEXT, shape TEXT, torus TEXT, segment INTEGER);
CREATE TABLE ended_jobs (
  key INTEGER PRIMARY KEY, steps INTEGER, name TEXT, step_name TEXT, comment TEXT,
  uid INTEGER, user TEXT, gid INTEGER,
  partition TEXT, request TEXT, preferences TEXT, booked_block TEXT, reservation TEXT, class TEXT,
  time_limit INTEGER, dependency TEXT, not_before INTEGER, requeue INTEGER, pid INTEGER, pid_birth INTEGER,
  state TEXT, stopping TEXT, reason TEXT, user_hold INTEGER, system_hold INTEGER, attempt INTEGER,
  submit_time INTEGER, queue_time INTEGER, start_time INTEGER, end_time INTEGER, exit_status INTEGER,
  node_count INTEGER, block TEXT, nodes TEXT, shape TEXT, torus TEXT, segment INTEGER);
CREATE VIEW jobs AS
  SELECT key >> 20 AS id, key & 1048575 AS step, * FROM ended_jobs UNION ALL
  SELECT key >> 20, key & 1048575, * FROM live_jobs;

CREATE TABLE blocks (
  name TEXT PRIMARY KEY, partition TEXT, request TEXT, uid INTEGER, user TEXT, users TEXT, state TEXT,
  transient INTEGER, booked INTEGER, job INTEGER, step INTEGER, ready_time INTEGER,
  nodes TEXT, shape TEXT, torus TEXT, segment INTEGER, wires TEXT, fenced TEXT, needs TEXT, charges TEXT,
  shared INTEGER) WITHOUT ROWID;

CREATE TABLE runs (
  id INTEGER PRIMARY KEY, block TEXT, uid INTEGER, user TEXT, pid INTEGER, pid_birth INTEGER, nodes TEXT,
  core INTEGER, overlap INTEGER, executable TEXT, ranks INTEGER, mapping TEXT, ranks_per_node INTEGER,
  sub_block TEXT, start_time INTEGER, end_time INTEGER, exit_status INTEGER);
CREATE INDEX runs_live ON runs (id) WHERE end_time = 0;

CREATE TABLE reservations (
  name TEXT PRIMARY KEY, partition TEXT, request TEXT, uid INTEGER, user TEXT, users TEXT, groups TEXT,
  maintenance INTEGER, start_time INTEGER, end_time INTEGER,
  nodes TEXT, shape TEXT, torus TEXT, segment INTEGER, wires TEXT, fenced TEXT, needs TEXT, charges TEXT,
  shared INTEGER);

CREATE TABLE service_actions (
  id INTEGER PRIMARY KEY, machine TEXT, location TEXT, state TEXT, user TEXT, reason TEXT, open_time INTEGER);

CREATE TABLE counts (machine TEXT, counter TEXT, count INTEGER, PRIMARY KEY (machine, counter));

CREATE TABLE usage (
  machine TEXT, uid INTEGER, node_seconds REAL, time INTEGER, PRIMARY KEY (machine, uid)) WITHOUT ROWID;

CREATE TABLE events (id INTEGER PRIMARY KEY, time INTEGER, kind TEXT, subject TEXT, text TEXT);

-- The rest cannot be queried.

CREATE TABLE launches (key INTEGER PRIMARY KEY, launch BLOB);
CREATE TABLE receipts (token INTEGER, uid INTEGER, time INTEGER, reply BLOB);
CREATE TABLE site_files (path TEXT PRIMARY KEY, name TEXT, text TEXT);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT);
