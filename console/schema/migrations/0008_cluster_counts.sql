-- A scan is not in the log, so the number of open clusters is noted before each day's first write.
-- Only writes change it, so a row holds for the end of every day since the row before.
-- A count is null if it was not measured.
create table cluster_counts (
  team_id uuid not null,
  day date not null,
  conflicts int,
  duplicates int,
  primary key (team_id, day)
);

-- Nothing is known of the days before this migration.
insert into cluster_counts (team_id, day)
select t.id, (now() at time zone 'UTC')::date from teams t where t.last_event_id > 0;

-- The default is set afterwards, so that clusters from earlier scans do not look new.
alter table clusters add found_at timestamptz;
alter table clusters alter found_at set default now();
