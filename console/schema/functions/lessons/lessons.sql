-- Finding a lesson by the name that people use, describing it, adding one and revising one.

-- A lesson and those merged into it. Their ledgers count as one.
create function family(lesson uuid) returns uuid[] language sql stable as $$
  select lesson || array(select l.id from lessons l where l.merged_into = lesson)
$$;

create function keeper_of(lesson uuid) returns lessons language sql stable as $$
  select keeper from lessons l join lessons keeper on keeper.id = coalesce(l.merged_into, l.id)
  where l.id = lesson
$$;

-- The lowest or highest id that starts with what was typed; null unless that looks like an id.
create function id_bound(typed text, filler text) returns uuid language sql immutable as $$
  select case when replace(btrim(typed), '-', '') ~* '^[0-9a-f]{6,32}$'
    then rpad(replace(btrim(typed), '-', ''), 32, filler)::uuid end
$$;

create function refuse_unknown_lesson(me caller, name text) returns void
language plpgsql set plan_cache_mode = force_custom_plan as $$
declare
  key text := folded(name);
  nearest jsonb;
begin
  select jsonb_agg(jsonb_build_object('id', near.id, 'title', near.title)) into nearest
  from (
    select l.id, l.title from lessons l
    where l.team_id = me.team_id and l.state = 'live' and length(key) > 2
      and (l.title_key % key or l.title_key %> key)
    order by similarity(l.title_key, key) desc, l.id limit 3) near;
  perform refuse('not_found', format('lesson not found: %s', name),
    coalesce('Did you mean ' || (
      select string_agg(format('“%s” (%s)', near ->> 'title', left(near ->> 'id', 8)), ' or ')
      from jsonb_array_elements(nearest) near) || '?', 'Give its whole title or its id.'),
    jsonb_build_object('nearest', coalesce(nearest, '[]')));
end $$;

-- By id or short id, title, id in an imported file, or the start of an id. Of lessons that share a
-- title, those in the `preferred` state are meant. Global lessons are not found unless `global_too`.
create function find_lesson(
  me caller, name text,
  preferred text default 'live', global_too boolean default false, follow_merge boolean default true
) returns lessons language plpgsql as $$
declare
  owners uuid[] := array[me.team_id] || case when global_too then array[global_team()] end;
  key text collate "C";
  lowest uuid;
  highest uuid;
  fitting uuid[];
  lesson lessons;
begin
  name := required_text(name, 'lesson', 500);
  key := folded(name);
  lowest := id_bound(name, '0');
  highest := id_bound(name, 'f');
  select array_agg(distinct id) into fitting from (
    select case when follow_merge then coalesce(l.merged_into, l.id) else l.id end as id,
      rank() over (order by way, l.team_id <> me.team_id,
                   way = 1 and l.state <> preferred, way = 1 and l.state in ('merged', 'removed'),
                   l.withdrawn) as rank
    from (
      select l.id, case when lowest = highest or key = short_id(l.id) then 0 else 3 end as way
      from lessons l where l.id between lowest and highest
      union all select l.id, 1 from lessons l where l.team_id = any(owners) and l.title_key = key
      union all select l.id, 2 from lessons l where l.team_id = any(owners) and l.source_id = name
    ) named join lessons l using (id)
    where l.team_id = any(owners)
  ) ranked where rank = 1;

  if fitting is null then perform refuse_unknown_lesson(me, name); end if;
  if cardinality(fitting) > 1 then
    perform refuse('ambiguous',
      format('%s fits %s lessons: %s', name, cardinality(fitting), string_agg(format('%s (%s, %s)',
        case when l.id between lowest and highest then l.id::text else short_id(l.id) end,
        l.topic, left(one_line(l.body), 40)), '; ')),
      'Name one by its id.',
      jsonb_build_object('lessons', jsonb_agg(jsonb_build_object('id', l.id, 'title', l.title))))
    from lessons l where l.id = any(fitting[:20]);
  end if;
  select * into lesson from lessons l where l.id = fitting[1];
  return lesson;
end $$;

-- As `find_lesson`, for changing a text or taking it out. Whoever names a merged lesson by its
-- title means the repeat, and not its keeper.
create function find_itself(me caller, name text) returns lessons language plpgsql as $$
declare
  l lessons := find_lesson(me, name);
begin
  if l.title_key <> folded(name) and exists (
    select from lessons repeat where repeat.merged_into = l.id and repeat.title_key = folded(name)
  ) then
    perform refuse('wrong_state', format('“%s” was merged into “%s”', trimmed(name), l.title),
      format('To change the keeper, name it: %s.', short_id(l.id)));
  end if;
  return l;
end $$;

create function require_state(l lessons, variadic allowed text[]) returns void
language plpgsql as $$
begin
  if l.purged then
    perform refuse('wrong_state', format('lesson %s was purged', short_id(l.id)));
  elsif l.state <> all(allowed) then
    perform refuse('wrong_state', format('“%s” is %s', l.title, l.state), case l.state
      when 'retired' then 'Apply it first.' when 'live' then '' else 'Restore it first.' end);
  end if;
end $$;

create function is_own(me caller, l lessons) returns boolean language sql immutable as $$
  select lower(l.author) = lower(me.name)
$$;

-- Whether a member may change a lesson unasked. An admin's agent shares the admin's name, but not
-- the say over what they wrote or approved.
create function is_theirs_to_change(me caller, l lessons) returns boolean language sql stable as $$
  select is_own(me, l) and (me.agent is null or not exists (
    select from members m, revisions r
    where m.id = me.member_id and m.role = 'admin'
      and r.lesson_id = l.id and r.revision = l.revision and r.vouched))
$$;

-- When a lesson goes dormant unless it recurs; null if it does not age.
create function dormant_at(l lessons, window_days int) returns timestamptz language sql stable as $$
  select case when l.state = 'live' and l.kind <> 'rule' and not l.exempt
    then greatest(l.last_occurred_at, l.arrived_at) + make_interval(days => window_days) end
$$;

-- A global lesson has a count and a clock for each team. Its creation is the first for all.
create function as_seen_by(me caller, l lessons) returns lessons language plpgsql stable as $$
begin
  if l.team_id <> me.team_id then
    select 1 + count(*), greatest(l.created_at, max(o.created_at))
    into l.recurrence_count, l.last_occurred_at
    from occurrences o where o.lesson_id = l.id and o.team_id = me.team_id;
  end if;
  return l;
end $$;

-- An admin wrote or approved this very text, or it has an admin's upvote or two people's.
-- An agent's vote is its owner's, and never an admin's.
create function is_vouched(l lessons) returns boolean language sql stable as $$
  select r.vouched or (
    select coalesce(bool_or(v.role = 'admin'), false) or count(distinct v.voter) >= 2
    from votes v where v.lesson_id = l.id and v.revision = l.revision and v.direction = 'up')
  from revisions r where r.lesson_id = l.id and r.revision = l.revision
$$;

create function is_trusted(me caller, l lessons) returns boolean language sql stable as $$
  select l.state = 'live' and l.confidence >= 0.8
    and coalesce(dormant_at(as_seen_by(me, l), me.window_days) > now(), true) and is_vouched(l)
$$;

create function lesson_json(me caller, l lessons) returns jsonb language plpgsql stable as $$
declare
  sleeps timestamptz;
begin
  if l.team_id <> me.team_id then l := as_seen_by(me, l); end if;
  sleeps := dormant_at(l, me.window_days);
  return jsonb_build_object(
    'id', l.id, 'title', l.title, 'body', l.body, 'recommendation', l.recommendation,
    'context', l.context, 'topic', l.topic, 'kind', l.kind, 'category', l.category,
    'tags', l.tags, 'axes', l.axes, 'extras', l.extras, 'source_ref', l.source_ref,
    'source_id', l.source_id, 'author', l.author,
    'scope', case when l.team_id = me.team_id then 'team' else 'global' end,
    'state', l.state, 'state_reason', l.state_reason, 'state_by', l.state_by,
    'merged_into', l.merged_into, 'purged', l.purged, 'revision', l.revision,
    'confidence', l.confidence, 'upvotes', l.upvotes, 'downvotes', l.downvotes,
    'score', l.score, 'accuracy', l.accuracy, 'accuracy_count', l.accuracy_count,
    'use_count', l.use_count, 'last_used_at', l.last_used_at,
    'recurrence_count', l.recurrence_count, 'last_occurred_at', l.last_occurred_at,
    'dormant', coalesce(sleeps <= now(), false), 'dormant_at', sleeps, 'exempt', l.exempt,
    'created_at', l.created_at, 'updated_at', l.updated_at);
end $$;

-- Ends a write to one lesson, with the lesson as it now stands.
create function lesson_reply(me caller, lesson uuid, more jsonb default '{}') returns jsonb
language plpgsql as $$
begin
  return reply(me, lesson_json(me, l) || jsonb_build_object('result', case
      when t.last_event_id = me.event_id then 'changed' else 'unchanged' end) || more)
  from lessons l, teams t where l.id = lesson and t.id = me.team_id;
end $$;

create function ensure_topic(team uuid, topic text) returns void language sql as $$
  insert into topics (team_id, name, title) values (team, topic, topic) on conflict do nothing
$$;

-- The lesson that a source ref names in a topic: the one in use, else the latest removed.
create function ref_holder(team uuid, in_topic text, ref text) returns lessons
language sql stable as $$
  select keeper from lessons l join lessons keeper on keeper.id = coalesce(l.merged_into, l.id)
  where l.team_id = team and l.topic = in_topic and l.source_ref = ref
    and not keeper.withdrawn and not keeper.purged
  order by keeper.state = 'removed', l.state = 'merged', keeper.changed_at desc limit 1
$$;

-- A ref names one lesson in use. Checked after any change that could give it a second.
create function require_own_ref(lesson uuid) returns void language plpgsql as $$
begin
  perform refuse('ref_taken',
    format('source_ref %s already belongs to “%s” (%s)', l.source_ref, other.title, short_id(other.id)),
    'Change or remove that lesson first.')
  from lessons l join lessons other using (team_id, topic, source_ref)
  where l.id = lesson and other.id <> l.id
    and l.state not in ('merged', 'removed') and other.state not in ('merged', 'removed');
end $$;

-- What undoing a lesson's creation leaves: its text can still be read and restored.
create function withdrawal() returns jsonb language sql immutable as $$
  select '{"state": "removed", "state_reason": "Its creation was undone", "withdrawn": true,
           "import_key": null}'::jsonb
$$;

create function add_lesson(me caller, d draft, author text, m meaning, occurrence_ref text)
returns uuid language plpgsql as $$
declare
  lesson uuid := gen_random_uuid();
begin
  perform ensure_topic(me.team_id, d.topic);
  insert into lessons (
    id, team_id, topic, category, tags, axes, extras, source_ref, kind, title, body,
    recommendation, context, author, title_key, text_hash)
  values (
    lesson, me.team_id, d.topic, d.category, d.tags, d.axes, d.extras, d.source_ref, d.kind,
    d.title, d.body, d.recommendation, d.context, author, folded(d.title), text_hash(d.body));
  insert into revisions
  values (lesson, 1, d.kind, d.title, d.body, d.recommendation, d.context, author, me.role = 'admin');
  insert into occurrences (team_id, lesson_id, ref, source, reporter)
  values (me.team_id, lesson, occurrence_ref, 'created', author);
  insert into unscanned values (lesson, me.team_id);
  perform index_words(me.team_id, array[lesson]);
  perform keep_vector(me.team_id, lesson, d.topic, m);
  perform record_new(me, 'lessons', lesson, withdrawal());
  return lesson;
end $$;

create function rewords(l lessons, d draft) returns boolean language sql immutable as $$
  select (l.kind, l.title, l.body, l.recommendation, l.context)
    is distinct from (d.kind, d.title, d.body, d.recommendation, d.context)
$$;

-- Makes a lesson say what the draft says. A new wording is a new revision. False if nothing differs.
create function revise(me caller, l lessons, d draft, author text, m meaning) returns boolean
language plpgsql as $$
declare
  patch jsonb := differing(
    to_jsonb(d) - '{kind,title,body,recommendation,context}'::text[], to_jsonb(l));
  next_revision int;
begin
  if rewords(l, d) or author <> l.author then
    select max(r.revision) + 1 into next_revision from revisions r where r.lesson_id = l.id;
    insert into revisions values (l.id, next_revision, d.kind, d.title, d.body, d.recommendation,
                                  d.context, author, me.role = 'admin');
    patch := patch || jsonb_build_object('revision', next_revision);
  end if;
  if patch = '{}' then return false; end if;

  perform json_list(to_jsonb(d.tags), 'tags', greatest(50, cardinality(l.tags)));
  perform ensure_topic(me.team_id, d.topic);
  perform change(me, 'lessons', l.id, patch || jsonb_build_object('updated_at', clock_timestamp()));
  perform require_own_ref(l.id);
  perform keep_vector(me.team_id, l.id, d.topic, m);
  return true;
end $$;

create function require_revision(l lessons, seen int, proposed text) returns void
language plpgsql as $$
begin
  if seen <> l.revision then
    perform refuse('stale_revision',
      format('“%s” has changed: it is at revision %s, not %s', l.title, l.revision, seen),
      format('Read the fresh diff, then name revision %s.', l.revision),
      jsonb_build_object('lesson_id', l.id, 'revision', l.revision,
                         'current_body', l.body, 'proposed_body', proposed));
  end if;
end $$;
