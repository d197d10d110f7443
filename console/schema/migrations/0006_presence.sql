-- The consoles that are open. Each reports itself again within seconds, so the table needs no
-- write-ahead log, and a report never waits for the disk.
create unlogged table consoles (
  team_id uuid not null,
  key_id uuid not null,
  id uuid not null,
  open_id uuid,  -- the submission or cluster in its reader
  next_id uuid,  -- the one that it will advance to
  has_quit boolean not null default false,
  moved_at timestamptz not null default now(),
  seen_at timestamptz not null default now(),
  primary key (team_id, key_id, id)
);

-- A sitting is a stretch of time in which a person has a console open. Only the latest is kept.
create table sittings (
  member_id uuid primary key,
  team_id uuid not null,
  seen_at timestamptz not null default now(),
  previous_end timestamptz
);
