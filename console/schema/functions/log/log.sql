-- Reading the log, and undo.

create function is_undoable(e events) returns boolean language sql immutable as $$
  select e.undone_by is null and e.action not in ('undo', 'purge', 'model')
$$;

-- Only an admin reverses an admin's decision, or anyone else's action.
create function may_undo(me caller, e events) returns boolean language sql immutable as $$
  select me.role = 'admin' or (me.role = 'member' and e.actor = me.name and e.role < 'admin'
                               and (me.agent is null or e.agent is not distinct from me.agent))
$$;

create function event_json(me caller, e events) returns jsonb language sql stable as $$
  select jsonb_build_object(
    'id', e.id, 'action', e.action, 'actor', e.actor, 'agent', e.agent, 'summary', summary_of(e),
    'note', e.note, 'lesson_id', e.lesson_id, 'submission_id', e.submission_id,
    'undoable', is_undoable(e) and may_undo(me, e), 'undone_by', e.undone_by,
    'created_at', e.created_at)
$$;

-- Newest first. What concerns a submission is for admins and its senders.
create function public.list_events(
  p_api_key text, p_actor text default null, p_action text default null, p_lesson text default null,
  p_after text default null, p_limit int default 100
) returns jsonb language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
  me caller := reader(p_api_key);
  size int := page_size(p_limit, 100);
  after bigint := read_cursor(p_after) ->> 0;
  lesson uuid := case when p_lesson is not null then (find_lesson(me, p_lesson)).id end;
  page events[] := array(
    select e from events e
    where e.team_id = me.team_id and (after is null or e.id < after)
      and (p_actor is null or lower(e.actor) = lower(p_actor))
      and (p_action is null or e.action = lower(p_action))
      and (lesson is null or e.id = any(array(select c.event_id from changes c where c.row_id = lesson)))
      and (me.role = 'admin' or e.submission_id is null
           or (select may_see(me, s) from submissions s where s.id = e.submission_id))
    order by e.id desc limit size + 1);
begin
  return jsonb_build_object(
    'events', array(select event_json(me, e) from unnest(page[:size]) e),
    'next', case when cardinality(page) > size then write_cursor(to_jsonb((page[size]).id), null) end);
end $$;
call expose('public.list_events');

-- The event named, or else the latest that was done with this key's name and still stands.
create function event_to_undo(me caller, event_id bigint) returns events language plpgsql as $$
declare
  e events;
begin
  if event_id is null then
    select * into e from events own
    where own.team_id = me.team_id and lower(own.actor) = lower(me.name)
      and own.agent is not distinct from me.agent and own.undone_by is null
      and own.action not in ('undo', 'model')
      and (own.action, coalesce(own.note, '')) <> ('import', mirror_note())
    order by own.id desc limit 1;
    if not found then perform refuse('not_found', 'you have nothing to undo'); end if;
  else
    select * into e from events named where named.team_id = me.team_id and named.id = event_id;
    if not found then
      perform refuse('not_found', format('event %s not found', event_id), 'See `lessondesk log`.');
    end if;
  end if;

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
  return e;
end $$;

-- Refuses while a later event that still stands has changed any of the same fields.
create function require_no_obstacle(me caller, e events) returns void language plpgsql as $$
declare
  obstacle events;
begin
  select later.* into obstacle
  from changes own
    join changes since on since.row_id = own.row_id and since.event_id > e.id
    join events later on later.team_id = since.team_id and later.id = since.event_id
  where own.team_id = e.team_id and own.event_id = e.id and since.team_id = e.team_id
    and (since.fields && own.fields or '*' = any(own.fields || since.fields))
    and later.undone_by is null and later.action <> 'undo'
  order by later.id desc limit 1;
  if found then
    perform refuse('cannot_undo',
      format('event %s cannot be undone: %s has since %s (event %s)',
        e.id, obstacle.actor, summary_of(obstacle), obstacle.id),
      case when obstacle.action = 'purge' then '' else format('Undo event %s first.', obstacle.id) end,
      jsonb_build_object('obstacle', obstacle.id));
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

create function public.undo_event(
  p_api_key text, p_event_id bigint default null, p_request_id text default null
) returns jsonb language plpgsql as $$
declare
  me caller := writer(p_api_key, 'member', 'undo_event', p_request_id);
  e events;
  c changes;
begin
  if me.replay is not null then return me.replay; end if;
  e := event_to_undo(me, p_event_id);
  perform require_no_obstacle(me, e);

  for c in
    select * from changes own where own.team_id = e.team_id and own.event_id = e.id order by own.id desc
  loop
    perform put_back(me, c);
  end loop;
  perform require_own_ref(own.row_id) from changes own
  where own.team_id = e.team_id and own.event_id = e.id and own.fields && '{state,topic,source_ref}';
  perform require_an_admin(me.team_id);

  update events undone set undone_by = me.event_id
  where undone.team_id = e.team_id and undone.id = e.id returning * into e;
  perform log_event(me, 'undo', 'undid: ' || e.summary, e.lesson_id, e.submission_id);
  return reply(me, jsonb_build_object('undone', event_json(me, e), 'events', array[event_json(me, e)]));
end $$;
call expose('public.undo_event');
