-- Filling the inbox, and reading it.

-- What a plain approval would replace: the lesson named, else the closest live one of its sort.
create function default_target(d draft, r ruling) returns lessons language sql stable as $$
  select l from unnest(r.matches) with ordinality f join lessons l on l.id = f.id
  where (f.state in ('live', 'flagged') or f.match_type = 'target')
    and (l.id = r.lesson_id or (f.state = 'live' and (l.kind = 'rule') = (d.kind = 'rule')
                                and (d.kind <> 'rule' or l.topic = d.topic)))
  order by l.id = r.lesson_id desc nulls last, f.ordinality limit 1
$$;

-- Adds a row to the inbox, or raises the repeats of the one that says the same.
create function submit(
  me caller, type text, d draft, r ruling, m meaning, occurrence_ref text, reason text default null
) returns uuid language plpgsql as $$
declare
  target lessons := default_target(d, r);
  hash uuid := text_hash(d.body);
  submission uuid;
begin
  update submissions s set
    repeats = s.repeats + 1,
    senders = without_repeats(s.senders || me.name),
    tags = (without_repeats(s.tags || d.tags))[:greatest(50, cardinality(s.tags))],
    category = coalesce(s.category, d.category),
    axes = d.axes || s.axes,
    extras = d.extras || s.extras,
    occurrence_refs = (without_repeats(s.occurrence_refs || occurrence_ref))[:100]
  where s.text_hash = hash and s.team_id = me.team_id and s.status = 'pending'
    and s.type = submit.type and s.topic = d.topic
    and (s.kind = d.kind or (d.kind = 'note' and s.kind <> 'rule'))
    and (s.source_ref, s.recommendation) is not distinct from (d.source_ref, d.recommendation)
    and (folded(s.title) = folded(d.title) or not has_own_title(d))
    and (d.context is null or folded(s.context) = folded(d.context))
    and (s.type = 'lesson' or (s.target_id = target.id and draft_of(to_jsonb(s)) = d))
  returning s.id into submission;
  if found then
    perform announce(me);
    return submission;
  end if;

  if type <> 'flag' and me.role < 'admin' and 1000 <= (
    select count(*) from submissions s
    where s.team_id = me.team_id and s.author = me.name and s.status = 'pending'
  ) then
    perform refuse('too_many', 'you already have 1,000 open submissions, which is the limit',
      'Ask an admin to work through the inbox.');
  end if;

  perform ensure_topic(me.team_id, d.topic);
  insert into submissions (
    team_id, type, topic, kind, title, body, recommendation, context, category, tags, axes, extras,
    source_ref, text_hash, author, agent, senders, occurrence_refs, reason, conflict_reason,
    matches, target_id, target_revision)
  values (
    me.team_id, type, d.topic, d.kind, d.title, d.body, d.recommendation, d.context, d.category,
    d.tags, d.axes, d.extras, d.source_ref, hash, me.name, me.agent, array[me.name],
    without_repeats(array[occurrence_ref]), reason, r.reason,
    to_jsonb(coalesce(r.matches, '{}') || r.related), target.id, target.revision)
  returning id into submission;
  perform keep_vector(me.team_id, submission, d.topic, m);
  perform record_new(me, 'submissions', submission, '{"status": "withdrawn"}');
  -- A flag is part of the rating's event.
  if type <> 'flag' then
    perform log_event(me, 'queue', case type
      when 'lesson' then 'queued {title}'
      when 'edit' then 'proposed an edit, {title}'
      else 'asked to remove {title}' end, submission => submission, note => reason);
  end if;
  return submission;
end $$;

-- Asks an admin to look at a lesson as it is: a `removal` request or a `flag`.
create function submit_lesson(me caller, type text, l lessons, reason text) returns uuid
language sql as $$
  select submit(me, type, draft_of(to_jsonb(l)),
    (null, null, l.id, false, array[named_match(l, 'target')], '{}')::ruling, null, null, reason)
$$;

create function may_see(me caller, s submissions) returns boolean language sql immutable as $$
  select s.team_id = me.team_id and (me.role = 'admin' or me.name = any(s.senders))
$$;

create function find_submission(me caller, typed text) returns submissions language plpgsql as $$
declare
  lowest uuid := id_bound(typed, '0');
  highest uuid := id_bound(typed, 'f');
  fitting submissions[] := array(
    select s from submissions s where s.id between lowest and highest and may_see(me, s) limit 2);
begin
  if fitting = '{}' then
    perform refuse('not_found', 'pending submission not found'
      || case when me.rpc = 'reject_pending_memory' then ' or not pending' else '' end,
      'See `lessondesk pending list`.');
  elsif cardinality(fitting) > 1 then
    perform refuse('ambiguous',
      format('%s fits several submissions: %s, %s', typed, (fitting[1]).id, (fitting[2]).id),
      'Give more of the id.');
  end if;
  return fitting[1];
end $$;

-- A lesson of the same source ref or text that has appeared since the submission was queued.
create function latecomer(s submissions) returns lessons language plpgsql stable as $$
declare
  l lessons;
begin
  if s.status <> 'pending' or s.type <> 'lesson' or s.target_id is not null then return null; end if;
  if s.source_ref is not null then l := ref_holder(s.team_id, s.topic, s.source_ref); end if;
  if l.state is distinct from 'live' then
    select * into l from lessons same
    where same.text_hash = s.text_hash and same.team_id = s.team_id and same.state = 'live'
      and same.topic in (s.topic, 'GENERAL') and (same.kind = 'rule') = (s.kind = 'rule')
      and same.changed_at > s.created_at
    limit 1;
  end if;
  return l;
end $$;

-- A queued edit holds all the lesson's labels. Those that it left alone follow later changes.
create function rebased(s submissions) returns submissions language plpgsql stable as $$
begin
  if s.status <> 'pending' or s.type <> 'edit' then return s; end if;
  return jsonb_populate_record(s, (
    select coalesce(jsonb_object_agg(at_queueing.key, to_jsonb(l) -> at_queueing.key), '{}')
    from lessons l, (
      select distinct on (label.key) label.key, label.value
      from changes c join events e on e.team_id = c.team_id and e.id = c.event_id,
           jsonb_each(c.replaced) label
      where c.row_id = s.target_id and e.created_at > s.created_at
        and label.key = any(draft_fields())
      order by label.key, c.id) at_queueing
    where l.id = s.target_id and at_queueing.value = to_jsonb(s) -> at_queueing.key));
end $$;

create function submission_json(me caller, s submissions) returns jsonb
language plpgsql stable as $$
declare
  late lessons := latecomer(s);
  matches jsonb;
begin
  s := rebased(s);
  if late.id is not null then
    s.target_id := late.id;
    s.matches := to_jsonb(named_match(
      late, case when late.text_hash = s.text_hash then 'exact' else 'source_ref' end)) || s.matches;
  end if;
  matches := matches_json(me, s.matches);
  return jsonb_build_object(
    'id', s.id, 'type', s.type, 'status', s.status, 'conflict_reason', s.conflict_reason,
    'topic', s.topic, 'kind', s.kind, 'title', s.title, 'body', s.body,
    'recommendation', s.recommendation, 'context', s.context, 'category', s.category,
    'tags', s.tags, 'axes', s.axes, 'extras', s.extras, 'source_ref', s.source_ref, 'author', s.author,
    'agent', s.agent, 'reason', s.reason, 'repeats', s.repeats, 'matches', matches,
    'target_id', (keeper_of(s.target_id)).id, 'target_revision', s.target_revision,
    'lesson_id', s.lesson_id, 'review_note', s.review_note, 'reviewed_by', s.reviewed_by,
    'reviewed_at', s.reviewed_at, 'created_at', s.created_at
  ) || team_brain_submission(s, matches);
end $$;

create function public.get_pending_memory(p_api_key text, p_pending_id text) returns jsonb
language plpgsql stable as $$
declare
  me caller := reader(p_api_key);
begin
  return submission_json(me, find_submission(me, p_pending_id));
end $$;
call expose('public.get_pending_memory');

-- Newest first by default, as Team Brain's clients expect.
create function public.list_pending_memories(
  p_api_key text, p_jira_key text default null, p_status text default 'pending',
  p_author text default null, p_kind text default null, p_contains text default null,
  p_newest_first boolean default true, p_after text default null, p_limit int default 100
) returns jsonb language plpgsql stable as $$
declare
  me caller := reader(p_api_key);
  wanted text := coalesce(lower(trimmed(p_status)), 'pending');
  size int := page_size(p_limit, 100);
  after jsonb := read_cursor(p_after);
  page submissions[];
begin
  if wanted not in ('pending', 'approved', 'rejected', 'duplicate', 'withdrawn', 'all') then
    perform refuse('invalid', 'status must be pending, approved, rejected, or all',
      'It may also be duplicate or withdrawn.');
  end if;
  execute format($query$
    select array(
      select s from submissions s
      where s.team_id = ($1).team_id and may_see($1, s) and ($2 = 'all' or s.status = $2)
        and ($3 is null or s.topic = $3)
        and ($4 is null or $4 in (lower(s.author), lower(s.agent)))
        and ($5 is null or s.kind = $5)
        and ($6 is null or strpos(lower(concat_ws(' ', s.title, s.body, s.topic, s.author, s.agent)), $6) > 0)
        and ($7 is null or (s.created_at, s.id) %s ($7, $8))
      order by s.created_at %2$s, s.id %2$s limit $9 + 1)$query$,
    case when p_newest_first is false then '>' else '<' end,
    case when p_newest_first is false then 'asc' else 'desc' end)
  into page
  using me, wanted, topic_name(p_jira_key), lower(trimmed(p_author)), lower(trimmed(p_kind)),
    lower(trimmed(p_contains)), (after ->> 0)::timestamptz, (after ->> 1)::uuid, size;

  return jsonb_build_object(
    'team_id', me.team_id, 'viewer_role', me.role, 'status_filter', wanted,
    'pending', array(select submission_json(me, s) from unnest(page[:size]) s),
    'next', case when cardinality(page) > size
      then write_cursor(to_jsonb((page[size]).created_at), (page[size]).id) end);
end $$;
call expose('public.list_pending_memories');
