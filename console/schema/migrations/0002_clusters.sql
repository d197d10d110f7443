-- `open`: two or more of its lessons are live, unchanged since the scan, and not kept apart.
create table clusters (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null,
  kind text not null check (kind in ('duplicate', 'conflict')),
  certainty numeric not null,
  open boolean not null default true
);
create index clusters_open on clusters (team_id, kind, certainty, id) where open;

create table cluster_lessons (
  cluster_id uuid not null references clusters on delete cascade,
  lesson_id uuid not null references lessons,
  revision int not null,
  similarity numeric not null,
  leader boolean not null default false,
  primary key (cluster_id, lesson_id)
);
create index cluster_lessons_by_lesson on cluster_lessons (lesson_id);

-- "Not duplicates": these lessons differ from each other, while they are at these revisions.
create table distinctions (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null,
  lesson_ids uuid[] not null,
  revisions int[] not null,
  created_at timestamptz not null default clock_timestamp()
);
create index distinctions_by_lesson on distinctions using gin (lesson_ids) with (fastupdate = off);

-- Lessons that are new or changed since a scan last compared them, in order of arrival.
create table unscanned (
  lesson_id uuid primary key,
  team_id uuid not null,
  place bigint generated always as identity
);
create index unscanned_by_team on unscanned (team_id, place);

-- Where a scan put each lesson. One that repeats no other is its own leader.
create table placements (
  lesson_id uuid primary key,
  team_id uuid not null,
  leader_id uuid not null,
  model text not null  -- that the scan ran with; empty if it had none
);
create index placements_by_model on placements (team_id, model);
create index placements_by_leader on placements (leader_id) where leader_id <> lesson_id;
