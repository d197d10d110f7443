-- Undo puts back what an event replaced. One event is undone whole or not at all. A group is undone
-- row by row, so a later change to one lesson keeps only that lesson as it is.

-- The caller's latest event that still stands. What an undo had to leave of a group is passed over.
create function latest_own_event(me caller) returns events language plpgsql as $$
declare
  e events;
begin
  select * into e from events own
  where own.team_id = me.team_id and lower(own.actor) = lower(me.name)
    and own.agent is not distinct from me.agent and own.undone_by is null
    and own.action not in ('undo', 'model')
    and (own.action, coalesce(own.note, '')) <> ('import', mirror_note())
    and (own.group_id is null or not exists (
      select from groups undo
      where undo.team_id = own.team_id and undo.undoes = own.group_id and undo.finished))
  order by own.id desc limit 1;
  if not found then perform refuse('not_found', 'you have nothing to undo'); end if;
  return e;
end $$;

create function find_event(me caller, event_id bigint) returns events language plpgsql as $$
declare
  e events;
begin
  select * into e from events named where named.team_id = me.team_id and named.id = event_id;
  if not found then
    perform refuse('not_found', format('event %s not found', event_id), 'See `lessondesk log`.');
  end if;
  return e;
end $$;

create function require_undoable(me caller, e events) returns void language plpgsql as $$
begin
  if not may_undo(me, e) then
    perform refuse('forbidden', format('forbidden: only an admin can undo event %s', e.id));
  elsif e.action = 'queue' and me.role < 'admin' and exists (
    select from submissions s where s.id = e.submission_id and cardinality(s.senders) > 1
  ) then
    perform refuse('cannot_undo',
      format('event %s cannot be undone: someone else has since sent the same text', e.id));
  elsif not is_undoable(e) then
    perform refuse('cannot_undo', case
      when e.action = 'purge' then format('event %s was a purge, which cannot be undone', e.id)
      when e.action = 'model' then format('event %s changed the model; scan with the old one instead', e.id)
      when e.action = 'undo' then format('event %s is itself an undo; do the action again instead', e.id)
      else format('event %s was already undone, by event %s', e.id, e.undone_by) end,
      'To undo another, name its number from `lessondesk log`.');
  end if;
end $$;

create function standing_changes(e events) returns setof changes language sql stable as $$
  select * from changes c where c.team_id = e.team_id and c.event_id = e.id and c.undone_by is null
$$;

-- For each of an event's rows, the latest event that has since changed the same fields and stands.
create function obstacles(e events) returns table (row_id uuid, obstacle events)
language sql stable as $$
  select distinct on (own.row_id) own.row_id, later
  from standing_changes(e) own
    join changes since on since.row_id = own.row_id and since.event_id > e.id
    join events later on later.team_id = since.team_id and later.id = since.event_id
  where since.team_id = e.team_id and (since.fields && own.fields or '*' = any(own.fields || since.fields))
    and since.undone_by is null and later.undone_by is null and later.action <> 'undo'
  order by own.row_id, later.id desc
$$;

create function obstacle_text(obstacle events) returns text language sql stable as $$
  select format('%s has since %s (event %s)', obstacle.actor, summary_of(obstacle), obstacle.id)
$$;

create function require_no_obstacle(e events) returns void language plpgsql as $$
declare
  latest events := (select o.obstacle from obstacles(e) o order by (o.obstacle).id desc limit 1);
begin
  if latest.id is not null then
    perform refuse('cannot_undo', format('event %s cannot be undone: %s', e.id, obstacle_text(latest)),
      case when latest.action = 'purge' then '' else format('Undo event %s first.', latest.id) end,
      jsonb_build_object('obstacle', latest.id));
  end if;
end $$;

create function put_back(me caller, c changes) returns void language plpgsql as $$
begin
  if c.replaced is not null then
    -- Whoever undoes a lesson's creation has removed it, which decides who may restore it.
    perform change(me, c.table_name, c.row_id, case when c.replaced -> 'withdrawn' = 'true'
      then jsonb_build_object('state_by', me.name, 'state_role', me.role) else '{}' end || c.replaced);
  elsif c.table_name = 'distinctions' then
    perform forget_distinction(c.row_id);
  else
    execute format('delete from %I t where t.id = $1', c.table_name) using c.row_id;
  end if;
end $$;

-- The latest change is put back first. Refuses if two lessons would then share a source ref.
create function put_back_all(me caller, these changes[]) returns void language plpgsql as $$
declare
  c changes;
begin
  for c in select * from unnest(these) own order by own.id desc loop
    perform put_back(me, c);
  end loop;
  perform require_own_ref(own.row_id) from unnest(these) own
  where own.fields && '{state,topic,source_ref}';
end $$;

create function mark_undone(me caller, e events) returns events language sql as $$
  update events undone set undone_by = me.event_id
  where undone.team_id = e.team_id and undone.id = e.id returning undone
$$;

create function undo(me caller, e events) returns jsonb language plpgsql as $$
begin
  perform require_undoable(me, e);
  perform require_no_obstacle(e);
  perform put_back_all(me, array(select c from standing_changes(e) c));
  perform require_an_admin(me.team_id);
  e := mark_undone(me, e);
  perform log_event(me, 'undo', 'undid: ' || e.summary, e.lesson_id, e.submission_id);
  return jsonb_build_object('undone', event_json(me, e), 'events', array[event_json(me, e)]);
end $$;

create function public.undo_event(
  p_api_key text, p_event_id bigint default null, p_request_id text default null
) returns jsonb language plpgsql as $$
declare
  me caller := writer(p_api_key, 'member', 'undo_event', p_request_id);
begin
  if me.replay is not null then return me.replay; end if;
  return reply(me, undo(me,
    case when p_event_id is null then latest_own_event(me) else find_event(me, p_event_id) end));
end $$;
call expose('public.undo_event');
