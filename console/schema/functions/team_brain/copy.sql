-- Copying a Team Brain team and its members. For the database's owner; none of these is an RPC.

-- The team keeps its id, so that a second run finds it.
create function adopt_team(team uuid, team_name text) returns void language plpgsql as $$
begin
  insert into teams (id, name)
  values (team, one_line(required_text(team_name, 'team name', 100))) on conflict do nothing;
  perform ensure_topic(team, 'GENERAL');
end $$;

-- A member who is here already is left alone: their role or key may have been changed since.
-- Returns their name, which gets a number if it is taken, and whether they are new.
create function adopt_member(team uuid, item jsonb) returns jsonb language plpgsql as $$
declare
  wanted text := one_line(required_text(item ->> 'display_name', 'display_name', 90));
  m members;
begin
  select * into m from members known where known.id = (item ->> 'id')::uuid and known.team_id = team;
  if found then return jsonb_build_object('name', m.name, 'added', false); end if;

  insert into members (id, team_id, name, role, created_at)
  select (item ->> 'id')::uuid, team, free.name, checked_role(coalesce(item ->> 'role', 'member')),
         coalesce((item ->> 'created_at')::timestamptz, now())
  from generate_series(1, 1000) number,
       lateral (select wanted || case when number > 1 then format(' (%s)', number) else '' end) free(name)
  where not exists (select from members other where other.team_id = team and lower(other.name) = lower(free.name))
  order by number limit 1
  returning * into m;
  insert into keys (team_id, member_id, hash)
  select team, m.id, lower(item ->> 'api_key_hash') where item ->> 'api_key_hash' ~* '^[0-9a-f]{64}$'
  on conflict do nothing;
  return jsonb_build_object('name', m.name, 'added', true, 'has_key', found);
end $$;
