-- For the database's owner, who needs no key. None of these is an RPC.

create function create_team(team_name text, admin_name text, key_hash text) returns uuid
language plpgsql as $$
declare
  team uuid := gen_random_uuid();
  admin uuid := gen_random_uuid();
begin
  insert into teams (id, name) values (team, one_line(required_text(team_name, 'team name', 100)));
  insert into members values (admin, team, one_line(required_text(admin_name, 'admin name', 100)), 'admin');
  insert into keys (team_id, member_id, hash) values (team, admin, key_hash);
  perform ensure_topic(team, 'GENERAL');
  return team;
end $$;

-- A new key for an admin, found by name and, if that is not enough, by team name or id.
-- The name may be null if there is only one admin.
create function rekey_admin(admin_name text, team_name text, key_hash text) returns jsonb
language plpgsql as $$
declare
  fitting members[] := array(
    select m from members m join teams t on t.id = m.team_id
    where m.role = 'admin' and coalesce(lower(m.name) = lower(trimmed(admin_name)), not m.revoked)
      and (team_name is null or lower(trimmed(team_name)) in (lower(t.name), t.id::text)));
begin
  if cardinality(fitting) <> 1 then
    perform refuse(case when fitting = '{}' then 'not_found' else 'ambiguous' end,
      case when fitting = '{}' then 'no admin fits' else 'several admins fit' end,
      coalesce('The admins are: ' || string_agg(format('%s of %s (%s)', m.name, t.name, t.id), ', ') || '.',
               'Make a team with `lessondesk db create-team`.'))
    from members m join teams t on t.id = m.team_id where m.role = 'admin' and not m.revoked;
  end if;
  perform rekey(owner_in((fitting[1]).team_id), fitting[1], key_hash);
  return member_json((fitting[1]).id);
end $$;
