-- Undoing a group takes many calls. Each works on one event for at most half a second, so that it
-- fits any store's timeout and other writers get their turn. The undo is a group too.

-- `position` is the id of the last change that the step dealt with. Steps go from high ids to low.
create type undo_step as (position bigint, undone bigint[], lessons int, blocked jsonb);

create function require_undoable_group(me caller, g groups) returns void language plpgsql as $$
begin
  if not may_undo(me, find_event(me, g.last_event_id)) then
    perform refuse('forbidden', format('forbidden: only an admin can undo group %s', g.id));
  elsif g.action = 'undo' then
    perform refuse('cannot_undo',
      format('group %s is itself an undo; do the action again instead', g.id));
  end if;
end $$;

-- The group's latest event that has changes left before a position.
create function next_to_undo(g groups, before_change bigint) returns events language sql stable as $$
  select e from events e
  where e.team_id = g.team_id and e.group_id = g.id and e.undone_by is null
    and e.id <= coalesce((select c.event_id from changes c where c.id = before_change), e.id)
    and exists (select from standing_changes(e) c where c.id < before_change or before_change is null)
  order by e.id desc limit 1
$$;

create function blocked_row(c changes, obstacle bigint, reason text) returns jsonb
language sql stable as $$
  select jsonb_build_object(
    'lesson_id', case when c.table_name = 'lessons' then c.row_id end,
    'title', coalesce((select l.title from lessons l where l.id = c.row_id),
                      (select s.title from submissions s where s.id = c.row_id)),
    'obstacle', obstacle, 'reason', reason)
$$;

create function undo_rows(me caller, e events, before_change bigint) returns undo_step
language plpgsql as $$
declare
  deadline timestamptz := clock_timestamp() + interval '0.5 seconds';
  step undo_step := (null, '{}', 0, '[]');
  one record;
begin
  for one in
    select own.*, o.obstacle
    from (select c.row_id, max(c.id) as latest, array_agg(c) as changes, array_agg(c.id) as ids
          from standing_changes(e) c group by c.row_id) own
      left join obstacles(e) o using (row_id)
    where own.latest < before_change or before_change is null
    order by own.latest desc
  loop
    if (one.obstacle).id is not null then
      step.blocked := step.blocked
        || blocked_row(one.changes[1], (one.obstacle).id, obstacle_text(one.obstacle));
    else
      begin
        perform put_back_all(me, one.changes);
        step.undone := step.undone || one.ids;
        step.lessons := step.lessons + ((one.changes[1]).table_name = 'lessons')::int;
      exception when raise_exception then
        step.blocked := step.blocked || blocked_row(one.changes[1], null, sqlerrm);
      end;
    end if;
    step.position := one.latest;
    if clock_timestamp() > deadline then return step; end if;
  end loop;
  step.position := (select min(c.id) from standing_changes(e) c);
  return step;
end $$;

create function record_step(me caller, e events, step undo_step) returns events language plpgsql as $$
declare
  is_whole boolean;
begin
  if step.undone = '{}' then return e; end if;
  update changes c set undone_by = me.event_id where c.id = any(step.undone);
  is_whole := not exists (select from standing_changes(e));
  perform log_event(me, 'undo', case when is_whole then 'undid: ' else 'undid part of: ' end || e.summary);
  return case when is_whole then mark_undone(me, e) else e end;
end $$;

create function undo_group_step(me caller, g groups, before_change bigint) returns jsonb
language plpgsql as $$
declare
  e events := next_to_undo(g, before_change);
  step undo_step;
  undo_id bigint;
  is_last boolean;
begin
  perform require_undoable_group(me, g);
  if e.id is null and before_change is null then
    perform refuse('cannot_undo', format('group %s was already undone', g.id),
      'To undo something else, name it from `lessondesk log`.');
  end if;
  -- An import that is run again from now on starts a group of its own.
  update groups closed set key = null where closed.team_id = g.team_id and closed.id = g.id;

  step := undo_rows(me, e, before_change);
  e := record_step(me, e, step);
  undo_id := add_to_group(me, 'undo', 'undo ' || g.id, null, step.lessons, g.id);
  is_last := e.id is null or (next_to_undo(g, step.position)).id is null;
  if is_last then
    perform finish(me, undo_id);
    perform announce(me);
  end if;
  return jsonb_build_object(
    'group_id', g.id, 'undone', group_json(me, g), 'blocked', step.blocked, 'lessons', step.lessons,
    'events', array(select event_json(me, e) where e.undone_by is not null),
    'summary', (select group_summary(undo) from groups undo
                where undo.team_id = g.team_id and undo.id = undo_id),
    'next', case when not is_last then step.position::text end);
end $$;

-- Call it again with the reply's `group_id`, and its `next` as `p_after`, until that is null.
-- Without a group it takes the caller's latest action, which may be a single event.
create function public.undo_group(
  p_api_key text, p_group_id bigint default null, p_after bigint default null,
  p_request_id text default null
) returns jsonb language plpgsql set enable_seqscan = off as $$
declare
  me caller := writer(p_api_key, 'member', 'undo_group', p_request_id);
  latest events;
begin
  if me.replay is not null then return me.replay; end if;
  if p_group_id is null then
    latest := latest_own_event(me);
    if latest.group_id is null then return reply(me, undo(me, latest)); end if;
  end if;
  return reply(me, undo_group_step(me, find_group(me, coalesce(p_group_id, latest.group_id)), p_after));
end $$;
call expose('public.undo_group');
