-- Times are Unix milliseconds, and a day is counted from 1970-01-01.
CREATE TABLE requests (
  day INTEGER NOT NULL,            -- in UTC
  key INTEGER NOT NULL,            -- equal in every copy of the request
  source INTEGER NOT NULL,         -- 0 for this machine, or the id of one of state's sources
  at INTEGER NOT NULL,
  label INTEGER NOT NULL,
  input INTEGER NOT NULL,
  cache_read INTEGER NOT NULL,
  cache_write INTEGER NOT NULL,
  cache_write_1h INTEGER NOT NULL,
  output INTEGER NOT NULL,
  extra_calls INTEGER NOT NULL,    -- beyond the first, where a log sums a whole turn
  searches INTEGER NOT NULL,
  ticks INTEGER NOT NULL,          -- the value that the log states, in ten-billionths of a dollar
  status INTEGER NOT NULL,         -- 0 if it counts
  revision INTEGER NOT NULL,       -- the ledger's, when the row last changed
  PRIMARY KEY (day, key, source)
) WITHOUT ROWID;

CREATE TABLE labels (
  id INTEGER PRIMARY KEY,          -- a hash of json
  session INTEGER NOT NULL,        -- a hash of the session's id
  first_day INTEGER NOT NULL,
  json TEXT NOT NULL
);
CREATE INDEX labels_by_session ON labels (session);

CREATE TABLE days (
  day INTEGER PRIMARY KEY,
  checksum INTEGER NOT NULL,       -- of the day's requests
  revision INTEGER NOT NULL        -- the latest of this machine's requests
);

CREATE TABLE totals (
  day INTEGER NOT NULL,            -- in the writer's zone
  label INTEGER NOT NULL,
  requests INTEGER NOT NULL,
  input INTEGER NOT NULL,
  cache_read INTEGER NOT NULL,
  cache_write INTEGER NOT NULL,
  cache_write_1h INTEGER NOT NULL,
  output INTEGER NOT NULL,
  unpriced_tokens INTEGER NOT NULL,
  uncounted INTEGER NOT NULL,      -- requests that were logged without their tokens
  usd REAL NOT NULL,
  checksum INTEGER NOT NULL,
  PRIMARY KEY (day, label)
) WITHOUT ROWID;

CREATE TABLE cursors (
  folder TEXT NOT NULL,
  log INTEGER NOT NULL,            -- a hash of its path
  stamp INTEGER NOT NULL,
  rules INTEGER NOT NULL,
  faulty INTEGER NOT NULL,
  checksum INTEGER NOT NULL,
  json TEXT NOT NULL,
  PRIMARY KEY (folder, log)
) WITHOUT ROWID;

CREATE TABLE state (
  id INTEGER PRIMARY KEY,
  checksum INTEGER NOT NULL,
  json TEXT NOT NULL
);
