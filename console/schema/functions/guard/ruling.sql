-- The guard, and the two writes that pass it: `remember` and `edit_lesson`.

create type ruling as (
  result text,  -- inserted, updated, deduped or held
  reason text,  -- why it is held
  lesson_id uuid,  -- what it repeats or updates
  rejected boolean,  -- it is the very text that was rejected
  matches match[],
  related match[]
);

create function named_match(l lessons, match_type text) returns match language sql immutable as $$
  select (l.id, l.state, l.revision, match_type, match_type = 'exact',
          (match_type = 'exact')::int, null, null)::match
$$;

-- The live lesson that this write only repeats.
create function repeated_lesson(me caller, d draft) returns uuid language sql stable as $$
  select keeper.id
  from lessons l join lessons keeper on keeper.id = coalesce(l.merged_into, l.id)
  where l.text_hash = text_hash(d.body) and l.team_id = me.team_id
    and l.topic in (d.topic, 'GENERAL') and keeper.state = 'live'
    and (keeper.kind = 'rule') = (d.kind = 'rule')
    and (d.recommendation is null or folded(d.recommendation) = folded(l.recommendation))
    and (l.source_ref = d.source_ref
         or (l.source_ref is null and d.source_ref is null and is_own(me, l)))
  order by l.topic = d.topic desc, l.created_at limit 1
$$;

-- An earlier text of the lesson that an admin replaced. A member cannot simply write it back.
create function replaced_by_admin(me caller, l lessons, d draft) returns match
language sql stable as $$
  select (l.id, 'replaced', earlier.revision, 'exact', true, 1, 1, null)::match
  from revisions earlier, (
    select r.revision, r.body from revisions r
    where r.lesson_id = l.id and r.revision <= l.revision and r.vouched
    order by r.revision desc limit 1) decided
  where me.role < 'admin' and earlier.lesson_id = l.id and earlier.revision < decided.revision
    and text_hash(earlier.body) = text_hash(d.body)
    and text_hash(d.body) not in (l.text_hash, text_hash(decided.body))
  order by earlier.revision desc limit 1
$$;

create function may_restore(me caller, l lessons) returns boolean language sql immutable as $$
  select me.role = 'admin'
    or (l.state = 'removed' and is_own(me, l) and l.state_role is distinct from 'admin')
$$;

-- Whether taking this lesson's place by its source ref is for an admin to decide.
create function needs_override(me caller, holder lessons, d draft) returns boolean
language sql stable as $$
  select holder.state in ('retired', 'flagged')
    or (holder.state = 'removed' and not may_restore(me, holder))
    or (not is_theirs_to_change(me, holder)
        and array[holder.kind, d.kind] && '{research,decision,rule}')
$$;

-- The guard's table, top to bottom. `edited` is the lesson that a member is changing, if any.
create function guard(me caller, d draft, m meaning, edited lessons) returns ruling
language plpgsql stable as $$
declare
  r ruling;
  alike match[];
  holder lessons;
  replaced match;
begin
  r.lesson_id := case when edited.id is null then repeated_lesson(me, d) end;
  if r.lesson_id is not null then
    r.result := 'deduped';
    return r;
  end if;

  alike := matches_of(me.team_id, d, m, edited.id);
  holder := case when edited.id is null then ref_holder(me.team_id, d.topic, d.source_ref) end;
  replaced := replaced_by_admin(me, coalesce(edited, holder), d);
  r.matches := array(select f from unnest(alike) f where f.close limit 5);
  r.related := array(
    select f from unnest(alike) f where f.state = 'live' and not f.close
      and f.id is distinct from holder.id limit 5);
  r.rejected := (alike[1]).state <> 'live' and exists (
    select from unnest(alike) f where f.state = 'rejected' and f.match_type = 'exact');
  r.result := 'held';

  if (alike[1]).match_type = 'exact' and (alike[1]).state = 'live'
      and (alike[1]).id is distinct from holder.id then
    r.reason := 'semantic_duplicate';
  elsif replaced.id is not null then
    r.reason := 'previously_declined';
    r.matches := replaced || r.matches;
  elsif (alike[1]).close and (alike[1]).state <> 'live'
      and ((alike[1]).match_type = 'exact' or edited.id is null
           or (alike[1]).similarity > closeness_to(edited.id, d, m)) then
    r.reason := 'previously_declined';
  elsif holder.id is not null and needs_override(me, holder, d) then
    r.reason := 'source_ref_override';
  elsif holder.id is not null then
    r.result := 'updated';
    r.related := array(
      select f from unnest(alike) f where f.state = 'live' and f.id <> holder.id limit 5);
    r.matches := '{}';
  elsif exists (select from unnest(r.matches) f where f.state = 'live') then
    r.reason := 'semantic_duplicate';
  else
    r.result := 'inserted';
    r.matches := '{}';
  end if;

  if holder.id is not null then
    r.lesson_id := holder.id;
    r.matches := with_holder(r.matches, holder, alike, r.reason);
  end if;
  return r;
end $$;

-- How close a draft is to one given lesson; 0 unless they are at least related.
create function closeness_to(lesson uuid, d draft, m meaning) returns float8
language sql stable as $$
  select coalesce(max(closeness(n.overlap, n.cosine)), 0)
  from lessons l, neighbours(l.team_id, array[l.topic], d, m) n
  where l.id = lesson and n.subject_id = lesson
$$;

-- Puts the lesson of the same source ref among the matches: first, unless another caused the hold.
create function with_holder(matches match[], holder lessons, alike match[], reason text)
returns match[] language plpgsql immutable as $$
declare
  named match := coalesce(
    (select f from unnest(alike) f where f.id = holder.id), named_match(holder, 'source_ref'));
  others match[] := array(
    select f from unnest(matches) f where f.id <> holder.id or f.state = 'replaced');
begin
  if reason in ('semantic_duplicate', 'previously_declined')
      and ((matches[1]).id <> holder.id or (matches[1]).state = 'replaced') then
    return others || named;
  end if;
  named.match_type := case
    when reason = 'source_ref_override' then reason
    when named.match_type = 'exact' then 'exact' else 'source_ref' end;
  return named || others;
end $$;

-- An admin's forced write: a source ref still names its lesson, and all else is new.
create function unguarded(me caller, d draft) returns ruling language plpgsql stable as $$
declare
  r ruling;
begin
  r.lesson_id := (ref_holder(me.team_id, d.topic, d.source_ref)).id;
  r.result := case when r.lesson_id is null then 'inserted' else 'updated' end;
  return r;
end $$;

create function needs_review(me caller, variadic kinds text[]) returns boolean
language sql immutable as $$
  select me.role < 'admin' and (me.review_all or 'rule' = any(kinds))
$$;

-- The reply to a write that was held, or sent to the inbox as `submission`.
create function not_stored(me caller, r ruling, submission uuid) returns jsonb
language sql stable as $$
  select jsonb_build_object(
    'result', case when submission is null then 'redundant_candidate' else 'pending_submitted' end,
    'redundant_candidate', submission is null,
    'pending_submitted', submission is not null,
    'conflict_reason', r.reason,
    'suggested_action', case
      when submission is not null then 'await_admin_approval'
      when r.rejected then 'read_the_reason_and_do_not_resend'
      when r.reason = 'previously_declined' then 'read_the_reason_or_queue_for_review'
      when r.reason = 'source_ref_override'
        then 'use_same_source_ref_after_recall_or_queue_with_p_queue_for_review'
      else 'recall_and_merge_same_source_ref_or_queue_for_review' end,
    'matches', matches_json(me, to_jsonb(r.matches)),
    'related', matches_json(me, to_jsonb(r.related))
  ) || coalesce((
    select jsonb_build_object('pending_id', s.id, 'repeats', s.repeats)
    from submissions s where s.id = submission), '{}')
$$;

-- The fields that a repeated text was sent with, and that its lesson does not have.
create function ignored_fields(l lessons, d draft) returns text[] language sql immutable as $$
  select array(select field from (values
    ('title', has_own_title(d) and folded(d.title) <> l.title_key),
    ('context', d.context is not null and d.context is distinct from l.context),
    ('kind', d.kind not in ('note', l.kind)),
    ('category', d.category is not null and d.category is distinct from l.category),
    ('tags', not l.tags @> d.tags),
    ('axes', not l.axes @> d.axes)) sent(field, differs) where differs)
$$;

-- Carries out a ruling of inserted, updated or deduped.
create function store(me caller, d draft, m meaning, r ruling, occurrence_ref text) returns jsonb
language plpgsql as $$
declare
  old lessons := keeper_of(r.lesson_id);
  revived boolean := r.result = 'updated' and old.state <> 'live';
  counted boolean;
begin
  if r.result = 'inserted' then
    r.lesson_id := add_lesson(me, d, me.name, m, occurrence_ref);
    counted := case when occurrence_ref is not null then true end;
    perform log_event(me, 'write', 'wrote {title}', r.lesson_id);
  else
    if revived then perform set_state(me, old, 'live', null); end if;
    if r.result = 'updated'
        and not (revise(me, old, replacing(draft_of(to_jsonb(old)), d), me.name, m) or revived) then
      r.result := 'deduped';
    end if;
    counted := count_occurrence(me, old.id, occurrence_ref, 'remember');
    if r.result = 'updated' then
      perform log_event(me, 'update', 'updated {title} by its source ref', old.id);
    elsif counted then
      perform log_event(me, 'reinforce', 'reinforced {title}', old.id, note => occurrence_ref);
    end if;
  end if;

  return lesson_json(me, l) || team_brain_memory(l) || jsonb_build_object(
    'result', r.result, 'deduped', r.result = 'deduped', 'updated', r.result = 'updated',
    'ignored', case when r.result = 'deduped' then ignored_fields(l, d) else '{}' end,
    'undeleted', revived, 'archived_revision', nullif(old.revision, l.revision),
    'has_embedding', (vector_of(l.id)).model is not null, 'counted', counted,
    'redundant_candidate', false, 'pending_submitted', false,
    'related', matches_json(me, to_jsonb(r.related)))
  from lessons l where l.id = r.lesson_id;
end $$;

-- `p_broadcast_ct` is accepted for Team Brain's clients, and dropped.
create function public.remember(
  p_api_key text, p_jira_key text default null, p_kind text default null, p_body text default null,
  p_source_ref text default null, p_embedding jsonb default null, p_broadcast_ct text default null,
  p_force_apply boolean default false, p_queue_for_review boolean default false,
  p_title text default null, p_recommendation text default null, p_context text default null,
  p_category text default null, p_tags jsonb default null, p_axes jsonb default null,
  p_extras jsonb default null, p_occurrence_ref text default null, p_model text default null,
  p_request_id text default null
) returns jsonb language plpgsql as $$
declare
  me caller := writer(p_api_key, 'member', 'remember', p_request_id);
  d draft;
  m meaning;
  r ruling;
  occurrence_ref text;
  submission uuid;
begin
  if me.replay is not null then return me.replay; end if;
  d := checked_draft(jsonb_build_object(
    'topic', p_jira_key, 'kind', p_kind, 'title', p_title, 'body', p_body,
    'recommendation', p_recommendation, 'context', p_context, 'category', p_category,
    'tags', p_tags, 'source_ref', p_source_ref, 'axes', p_axes, 'extras', p_extras));
  if p_force_apply and me.role < 'admin' then
    perform refuse('forbidden', 'forbidden: force_apply requires admin role', 'Queue it instead.');
  end if;
  m := written_meaning(me, p_embedding, p_model);
  occurrence_ref := checked_occurrence(p_occurrence_ref);

  r := case when p_force_apply then unguarded(me, d) else guard(me, d, m, null) end;
  if r.result <> 'deduped' and r.rejected is not true and p_force_apply is not true
      and (p_queue_for_review or needs_review(me, d.kind, (keeper_of(r.lesson_id)).kind)) then
    submission := submit(me, 'lesson', d, r, m, occurrence_ref);
  elsif r.result <> 'held' then
    return reply(me, store(me, d, m, r, occurrence_ref));
  end if;
  return reply(me, not_stored(me, r, submission)
    || jsonb_build_object('topic', d.topic, 'jira_key', d.topic, 'source_ref', d.source_ref));
end $$;
call expose('public.remember');

-- A member's edit passes the guard and review, and of another's lesson is only ever a proposal.
-- Returns what the reply adds to the lesson.
create function edit(
  me caller, l lessons, d draft, m meaning, occurrence_ref text, queue boolean
) returns jsonb language plpgsql as $$
declare
  differs boolean := d is distinct from draft_of(to_jsonb(l));
  r ruling;
  submission uuid;
  counted boolean;
begin
  if me.role < 'admin' and not (queue or is_theirs_to_change(me, l)) then
    perform refuse('forbidden', format('forbidden: only %s or an admin can edit it', l.author),
      'Propose the change with `edit --queue`.');
  end if;
  if me.role < 'admin' or queue then perform require_state(l, 'live'); end if;
  if me.role < 'admin' and ((d.body, d.recommendation, d.topic)
      is distinct from (l.body, l.recommendation, l.topic)) then
    r := guard(me, d, m, l);
  end if;

  if differs and r.rejected is not true and (queue or needs_review(me, d.kind, l.kind)) then
    r.lesson_id := l.id;
    r.matches := named_match(l, 'target') || r.matches;
    submission := submit(me, 'edit', d, r, m, occurrence_ref);
  end if;
  if submission is not null or r.result = 'held' then return not_stored(me, r, submission); end if;

  if l.state = 'flagged' and rewords(l, d) then perform set_state(me, l, 'live', null); end if;
  perform revise(me, l, d, l.author, m);
  counted := count_occurrence(me, l.id, occurrence_ref, 'edit');
  if differs then
    perform log_event(me, 'edit', 'edited {title}', l.id);
  elsif counted then
    perform log_event(me, 'reinforce', 'reinforced {title}', l.id, note => occurrence_ref);
  end if;
  return jsonb_build_object('counted', counted, 'related', matches_json(me, to_jsonb(r.related)));
end $$;

create function public.edit_lesson(
  p_api_key text, p_lesson text, p_changes jsonb default '{}', p_revision int default null,
  p_occurrence_ref text default null, p_queue_for_review boolean default false,
  p_embedding jsonb default null, p_model text default null, p_request_id text default null
) returns jsonb language plpgsql as $$
declare
  me caller := writer(p_api_key, 'member', 'edit_lesson', p_request_id);
  l lessons;
  d draft;
begin
  if me.replay is not null then return me.replay; end if;
  l := find_itself(me, p_lesson);
  perform require_state(l, 'live', 'flagged', 'retired');
  d := edited_draft(draft_of(to_jsonb(l)), p_changes);
  perform require_revision(l, p_revision, d.body);
  return lesson_reply(me, l.id, edit(me, l, d, written_meaning(me, p_embedding, p_model),
    checked_occurrence(p_occurrence_ref), coalesce(p_queue_for_review, false)));
end $$;
call expose('public.edit_lesson');
