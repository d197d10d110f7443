-- Reading the log.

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
    'group_id', e.group_id, 'created_at', e.created_at)
$$;

-- Newest first. Only admins and its senders see what concerns a submission. With `p_grouped` a
-- group is one row, in the place of its latest event, unless a filter asks for its parts.
create function public.list_events(
  p_api_key text, p_actor text default null, p_action text default null, p_lesson text default null,
  p_after text default null, p_limit int default 100, p_grouped boolean default false,
  p_group_id bigint default null
) returns jsonb language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
  me caller := reader(p_api_key);
  size int := page_size(p_limit, 100);
  after bigint := read_cursor(p_after) ->> 0;
  lesson uuid := case when p_lesson is not null then (find_lesson(me, p_lesson)).id end;
  grouped boolean := p_grouped is true and lesson is null and p_group_id is null;
  page events[] := array(
    select e from events e
    where e.team_id = me.team_id and (after is null or e.id < after)
      and (p_actor is null or lower(e.actor) = lower(p_actor))
      and (p_action is null or e.action = lower(p_action))
      and (lesson is null or e.id = any(array(select c.event_id from changes c where c.row_id = lesson)))
      and (p_group_id is null or e.group_id = p_group_id)
      and (not grouped or e.group_id is null or e.id = (group_of(e)).last_event_id)
      and (me.role = 'admin' or e.submission_id is null
           or (select may_see(me, s) from submissions s where s.id = e.submission_id))
    order by e.id desc limit size + 1);
begin
  return jsonb_build_object(
    'events', array(
      select case when grouped and e.group_id is not null then group_json(me, group_of(e))
                  else event_json(me, e) end
      from unnest(page[:size]) e),
    'next', case when cardinality(page) > size then write_cursor(to_jsonb((page[size]).id), null) end);
end $$;
call expose('public.list_events');
