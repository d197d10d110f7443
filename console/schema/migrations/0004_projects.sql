-- Which topic a repository's rules have. Several rows may share a topic, such as the row of a
-- repository before it had a remote and the row after.
create table projects (
  team_id uuid not null references teams,
  id uuid not null default gen_random_uuid(),
  remote text,  -- as `host/path`, or the path of a bare repository
  first_commit text,  -- null while only shallow clones have been seen
  topic text not null,
  -- Set once a sync under the `project` setting has put another topic's rules into the rules file.
  ignores_rules_file boolean not null default false,
  created_at timestamptz not null default now(),
  primary key (team_id, id),
  unique (team_id, remote),
  check (remote is not null or first_commit is not null)
);
create unique index projects_without_remote on projects (team_id, first_commit) where remote is null;
