-- Who has a console open, and on which row. This is advice: it does not take the team's lock, log
-- an event or raise the team's version.

-- When the caller's previous sitting ended, or null. A break of under five minutes ends none.
create function last_sitting_end(me caller) returns timestamptz language sql stable as $$
  select case when s.seen_at < now() - interval '5 minutes' then s.seen_at else s.previous_end end
  from sittings s where s.member_id = me.member_id
$$;

create function extend_sitting(me caller, quitting boolean) returns void language sql as $$
  insert into sittings as s (member_id, team_id) values (me.member_id, me.team_id)
  on conflict (member_id) do update set seen_at = now(), previous_end = last_sitting_end(me)
  where quitting or s.seen_at < now() - interval '30 seconds'
$$;

-- The team's open consoles. A console that has been silent for 20 s was killed or cut off.
create function open_consoles(team uuid) returns setof consoles language sql stable as $$
  select * from consoles c
  where c.team_id = team and not c.has_quit and c.seen_at > now() - interval '20 seconds'
$$;

-- Drops the silent consoles, and all but a key's latest twenty.
create function prune_consoles(me caller) returns void language sql as $$
  delete from consoles c
  where c.team_id = me.team_id and (c.seen_at < now() - interval '1 minute' or (
    c.key_id = me.key_id and c.id in (
      select own.id from consoles own where own.team_id = me.team_id and own.key_id = me.key_id
      order by own.seen_at desc offset 20)))
$$;

create function record_console(
  me caller, console uuid, opened uuid, upcoming uuid, quitting boolean
) returns void language plpgsql as $$
begin
  -- Reports take turns, so that of two consoles that reach for one row, the second sees the first.
  perform pg_advisory_xact_lock(hashtext('lessondesk presence'), hashtext(me.team_id::text));
  if exists (
    select from other_consoles(me, console) c where upcoming in (c.open_id, c.next_id))
  then
    upcoming := null;
  end if;
  -- `has_quit` is never cleared, because a report that was under way may arrive after the goodbye.
  insert into consoles as c (team_id, key_id, id, open_id, next_id, has_quit)
  values (me.team_id, me.key_id, console, opened, upcoming, quitting)
  on conflict (team_id, key_id, id) do update set
    open_id = opened, next_id = upcoming, has_quit = c.has_quit or quitting, seen_at = now(),
    moved_at = case when c.open_id is distinct from opened then now() else c.moved_at end;
  perform prune_consoles(me);
  perform extend_sitting(me, quitting);
exception when read_only_sql_transaction or disk_full then
  null;  -- A store that takes no writes can still be read in a console.
end $$;

-- Only admins' rows count. A console that has not moved for a minute gives up its next row.
create function other_consoles(me caller, console uuid)
returns table (name text, open_id uuid, next_id uuid) language sql stable as $$
  select m.name, case when shared then c.open_id end,
         case when shared and c.moved_at > now() - interval '1 minute' then c.next_id end
  from open_consoles(me.team_id) c
    join keys k on k.id = c.key_id and not k.revoked
    join members m on m.id = k.member_id and not m.revoked,
    cast(least(me.role, m.role, k.role_cap) = 'admin' as boolean) shared
  where (c.key_id, c.id) is distinct from (me.key_id, console)
$$;

-- A console's poll: the pulse, and the other consoles. Without `p_console` it writes nothing. With
-- it, it writes when the console has moved, and otherwise every five seconds.
create function public.report_presence(
  p_api_key text, p_console uuid default null, p_open uuid default null, p_next uuid default null,
  p_quitting boolean default false
) returns jsonb language plpgsql as $$
declare
  me caller := reader(p_api_key);
begin
  if me.role < 'admin' then p_open := null; p_next := null; end if;
  if p_console is not null and (p_quitting or not exists (
    select from consoles c
    where (c.team_id, c.key_id, c.id) = (me.team_id, me.key_id, p_console)
      and (c.open_id, c.next_id) is not distinct from (p_open, p_next)
      and c.seen_at > now() - interval '5 seconds'))
  then
    perform record_console(me, p_console, p_open, p_next, coalesce(p_quitting, false));
  end if;
  return jsonb_build_object(
    'pulse', public.get_pulse(p_api_key),
    'others', array(select to_jsonb(c) from other_consoles(me, p_console) c order by c));
end $$;
call expose('public.report_presence');
