-- A large action, such as an import, is a group of ordinary events: one for each batch.
-- A group has the number of its first event.
create table groups (
  team_id uuid not null,
  id bigint not null,
  action text not null,
  actor text not null,
  name text,  -- of the file that was imported
  key text,  -- the client's name for the work, by which a second run continues it
  undoes bigint,  -- the group that this one takes back
  lessons int not null default 0,
  last_event_id bigint not null,
  finished boolean not null default false,
  primary key (team_id, id)
);
create index groups_unfinished on groups (team_id, key) where not finished;
create index groups_by_undone on groups (team_id, undoes) where undoes is not null;

alter table events add group_id bigint;
create index events_by_group on events (team_id, group_id, id) where group_id is not null;

-- A group is undone row by row, so one change of an event can be undone while the others stand.
alter table changes add undone_by bigint;
