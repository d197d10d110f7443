-- Typed links between lessons.

create function link_json(k links) returns jsonb language sql stable as $$
  select jsonb_build_object(
    'id', k.id, 'source_id', source.id, 'source_title', source.title,
    'target_id', target.id, 'target_title', target.title, 'relation', k.relation,
    'reason', k.reason, 'score', k.score, 'accuracy', k.accuracy,
    'accuracy_count', k.accuracy_count, 'use_count', k.use_count, 'created_at', k.created_at,
    'updated_at', coalesce(k.last_used_at, k.created_at))
  from keeper_of(k.source_id) source, keeper_of(k.target_id) target
$$;

-- A lesson's links in either direction, the best first. Only those to live lessons are shown,
-- and two links that a merge made identical are shown once.
create function links_json(lesson uuid, most int) returns jsonb language plpgsql stable as $$
declare
  own uuid[] := family(lesson);
begin
  return to_jsonb(array(
    select link_json(link) from (
      select distinct on (k.source_id = any(own), other.id, k.relation) k as link
      from links k, keeper_of(case when k.source_id = any(own) then k.target_id else k.source_id end) other
      where (k.source_id = any(own) or k.target_id = any(own)) and not k.removed
        and other.id <> lesson and other.state = 'live'
      order by k.source_id = any(own), other.id, k.relation, k.created_at) once
    order by (link).score desc, (link).created_at limit most));
end $$;

create function links_between(source uuid, target uuid, of_relation text) returns setof links
language sql stable as $$
  select k.* from links k
  where k.source_id = any(family(source)) and k.target_id = any(family(target))
    and not k.removed and (of_relation is null or k.relation = of_relation)
  order by k.created_at
$$;

create function checked_relation(relation text) returns text language sql as $$
  select one_of(relation, 'relation',
    '{references,depends_on,supersedes,contradicts,part_of,derived_from,causes}')
$$;

-- Links two lessons. If that link already exists, it is returned.
create function public.link_lessons(
  p_api_key text, p_source text, p_target text, p_relation text default 'references',
  p_reason text default null, p_request_id text default null
) returns jsonb language plpgsql as $$
declare
  me caller := writer(p_api_key, 'member', 'link_lessons', p_request_id);
  source lessons;
  target lessons;
  link links;
begin
  if me.replay is not null then return me.replay; end if;
  p_relation := checked_relation(p_relation);
  p_reason := short_text(p_reason, 'reason', 2000);
  source := find_lesson(me, p_source);
  target := find_lesson(me, p_target);
  perform require_action(source, 'link'), require_action(target, 'link');
  if source.id = target.id then perform refuse('invalid', 'a lesson cannot link to itself'); end if;

  select * into link from links_between(source.id, target.id, p_relation) limit 1;
  if not found then
    insert into links (team_id, source_id, target_id, relation, reason, author)
    values (me.team_id, source.id, target.id, p_relation, p_reason, me.name) returning * into link;
    perform record_new(me, 'links', link.id, '{"removed": true}');
    perform log_event(me, 'link', format('linked {title}: it %s {%s}',
      replace(regexp_replace(p_relation, '^(part|derived)', 'is \1'), '_', ' '), target.id),
      source.id);
  end if;
  return lesson_reply(me, source.id, jsonb_build_object('links', array[link_json(link)]));
end $$;
call expose('public.link_lessons');

-- Without a relation, every link from the source to the target is removed.
create function public.unlink_lessons(
  p_api_key text, p_source text, p_target text, p_relation text default null,
  p_request_id text default null
) returns jsonb language plpgsql as $$
declare
  me caller := writer(p_api_key, 'member', 'unlink_lessons', p_request_id);
  source lessons;
  target lessons;
  link links;
  unlinked jsonb := '[]';
begin
  if me.replay is not null then return me.replay; end if;
  if p_relation is not null then p_relation := checked_relation(p_relation); end if;
  source := find_lesson(me, p_source);
  target := find_lesson(me, p_target);

  for link in select * from links_between(source.id, target.id, p_relation) loop
    if me.role < 'admin' and link.author <> me.name then
      perform refuse('forbidden', format('forbidden: only %s or an admin can unlink these', link.author));
    end if;
    perform change(me, 'links', link.id, '{"removed": true}');
    unlinked := unlinked || link_json(link);
  end loop;
  if unlinked = '[]' then
    perform refuse('not_found', format('no link from “%s” to “%s”', source.title, target.title),
      'A link has a direction: try them the other way round.');
  end if;
  perform log_event(me, 'unlink', format('unlinked {title} from {%s}', target.id), source.id);
  return lesson_reply(me, source.id, jsonb_build_object('links', unlinked));
end $$;
call expose('public.unlink_lessons');
