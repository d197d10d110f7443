-- An undo or a redo names the event that it concerns, and each of its changes names that event's
-- change. Undos from before this migration name nothing, and cannot be redone.
alter table events add reverses bigint;
alter table changes add reverses bigint;
create index events_by_reversed on events (team_id, reverses) where reverses is not null;
