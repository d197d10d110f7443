-- Reading the log.

create function is_undoable(e events) returns boolean language sql immutable as $$
  select e.undone_by is null and e.action not in ('undo', 'purge', 'model')
$$;

create function is_redoable(e events) returns boolean language sql immutable as $$
  select e.undone_by is null and e.action = 'undo' and e.reverses is not null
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
    'redoable', is_redoable(e) and may_undo(me, e), 'group_id', e.group_id, 'created_at', e.created_at)
$$;

-- A LIKE pattern for each word. Quotes are left out, since summaries put them around titles.
create function word_patterns(search text) returns text[] language sql immutable as $$
  select array_agg('%' || regexp_replace(word, '[\\%_]', '\\\&', 'g') || '%')
  from string_to_table(one_line(lower(translate(search, '"“”', '   '))), ' ') word
$$;

-- All that a search reads of an event. Nothing is copied into the log, so a purge reaches it all.
create function searched_text(e events, l lessons, s submissions) returns text
language sql stable as $$
  select concat_ws(' ', e.actor, e.agent, e.note,
    case when e.summary like '%{________-%' then summary_of(e) else replace(e.summary, '{title}', '') end,
    case when e.group_id is not null then (original_group(group_of(e))).name end,
    l.title, l.body, l.recommendation, l.context, s.title, s.body, s.recommendation, s.context)
$$;

-- Newest first. Only admins and its senders see what concerns a submission. With `p_grouped` a
-- group is one row, in the place of its latest event, unless a filter asks for its parts.
-- A search reads the log in stretches, and stops after a second so that a log of any length fits
-- the timeout. Its page may therefore be short or empty, and still have a `next`.
create function public.list_events(
  p_api_key text, p_actor text default null, p_action text default null, p_lesson text default null,
  p_after text default null, p_limit int default 100, p_grouped boolean default false,
  p_group_id bigint default null, p_search text default null, p_agent text default null,
  p_since text default null, p_before text default null
) returns jsonb language plpgsql stable set plan_cache_mode = force_custom_plan
set enable_hashjoin = off set enable_mergejoin = off as $$
declare
  me caller := reader(p_api_key);
  size int := page_size(p_limit, 100);
  lesson uuid := case when p_lesson is not null then (find_lesson(me, p_lesson)).id end;
  grouped boolean := p_grouped is true and lesson is null and p_group_id is null;
  since timestamptz := time_of(p_since, 'since');
  before timestamptz := time_of(p_before, 'before');
  words text[] := word_patterns(left(p_search, 1000));
  deadline timestamptz := clock_timestamp() + interval '1 second';
  after bigint := least((read_cursor(p_after) ->> 0)::bigint, me.event_id);
  lowest bigint;
  page events[] := '{}';
begin
  loop
    lowest := case when words is null then 0 else greatest(after - 2000, 0) end;
    page := page || array(
      select e from events e
        left join lessons l on l.id = e.lesson_id
        left join submissions s on s.id = e.submission_id
      where e.team_id = me.team_id and e.id < after and e.id >= lowest
        and (p_actor is null or lower(e.actor) = lower(p_actor))
        and (p_agent is null or lower(p_agent) in (lower(e.agent), lower(split_part(e.agent, '@', 1))))
        and (p_action is null or e.action = lower(p_action))
        and (since is null or e.created_at >= since) and (before is null or e.created_at < before)
        and (lesson is null or e.id = any(array(select c.event_id from changes c where c.row_id = lesson)))
        and (p_group_id is null or e.group_id = p_group_id)
        and (not grouped or e.group_id is null or e.id = (group_of(e)).last_event_id)
        and (me.role = 'admin' or e.submission_id is null or may_see(me, s))
        and (words is null or lower(searched_text(e, l, s)) like all (words))
      order by e.id desc limit size + 1 - cardinality(page));
    after := case when cardinality(page) > size then (page[size]).id else nullif(lowest, 0) end;
    exit when after is null or cardinality(page) > size or clock_timestamp() > deadline;
  end loop;
  return jsonb_build_object(
    'events', array(
      select case when grouped and e.group_id is not null then group_json(me, group_of(e))
                  else event_json(me, e) end
      from unnest(page[:size]) e),
    'next', case when after is not null then write_cursor(to_jsonb(after), null) end);
end $$;
call expose('public.list_events');
