-- The tables. People and topics are referred to by name, which never changes, so an imported
-- author needs no account. Every change goes through a function in ../functions.

create type role as enum ('viewer', 'member', 'admin');

-- Every write locks its team's row first. That orders a team's writes, and so its events.
create table teams (
  id uuid primary key default gen_random_uuid(),
  name text not null,
  review_all boolean not null default false,
  window_days int not null default 90 check (window_days between 7 and 365),
  version bigint not null default 0,
  last_event_id bigint not null default 0,
  created_at timestamptz not null default now()
);

-- Global lessons belong to this team, which has no members.
insert into teams (id, name) values ('00000000-0000-0000-0000-000000000000', 'global');

create table members (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null references teams,
  name text not null,
  role role not null,
  revoked boolean not null default false,
  created_at timestamptz not null default clock_timestamp()
);
create unique index members_by_name on members (team_id, lower(name));

-- A member's own key has their role. An agent's key has a name, and at most `role_cap`.
create table keys (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null references teams,
  member_id uuid not null references members,
  hash text not null unique,
  agent text,
  role_cap role not null default 'admin',
  revoked boolean not null default false,
  created_at timestamptz not null default clock_timestamp(),
  check (agent is null or role_cap < 'admin')
);
create index keys_by_member on keys (member_id);

-- `title`, `status`, `url` and `meta` are kept for Team Brain's clients.
create table topics (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null references teams,
  name text not null,
  title text not null,
  status text not null default 'active',
  url text,
  meta jsonb not null default '{}',
  created_at timestamptz not null default now(),
  updated_at timestamptz not null default now(),
  unique (team_id, name)
);

create table lessons (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null,
  topic text not null,
  category text,
  tags text[] not null default '{}',
  axes jsonb not null default '{}',
  extras jsonb not null default '{}',
  source_ref text,
  source_id text,
  import_key text,

  -- A copy of the current revision, and what follows from it.
  revision int not null default 1,
  kind text not null check (kind in ('research', 'decision', 'note', 'learning', 'rule')),
  title text not null,
  body text not null,
  recommendation text,
  context text,
  author text not null,
  title_key text collate "C" not null,
  text_hash uuid,

  state text not null default 'live'
    check (state in ('live', 'flagged', 'retired', 'merged', 'removed')),
  state_reason text,
  state_by text,
  state_role role,
  merged_into uuid references lessons deferrable,  -- always a lesson that is not itself merged
  withdrawn boolean not null default false,  -- removed by undoing its creation, so not declined
  purged boolean not null default false,
  exempt boolean not null default false,

  -- Counts are an opening balance plus the ledger, over this lesson and those merged into it.
  confidence numeric not null default 0.5 check (confidence between 0 and 1),
  upvotes int not null default 0 check (upvotes >= 0),
  downvotes int not null default 0 check (downvotes >= 0),
  opening_upvotes int not null default 0,
  opening_downvotes int not null default 0,
  recurrence_count int not null default 1 check (recurrence_count >= 0),
  opening_occurrences int not null default 0,
  last_occurred_at timestamptz not null default now(),

  score numeric not null default 5 check (score between 0 and 10),
  accuracy numeric check (accuracy between 1 and 10),
  accuracy_count int not null default 0 check (accuracy_count >= 0),
  use_count int not null default 0 check (use_count >= 0),
  last_used_at timestamptz,

  created_at timestamptz not null default clock_timestamp(),
  updated_at timestamptz not null default clock_timestamp(),
  arrived_at timestamptz not null default now(),
  changed_at timestamptz not null default clock_timestamp(),  -- as updated_at, but never goes back
  foreign key (team_id, topic) references topics (team_id, name),
  check ((state = 'merged') = (merged_into is not null))
);
create index lessons_by_title on lessons (team_id, title_key, id) include (state);
create index lessons_by_title_trigrams on lessons using gin (title_key gin_trgm_ops);
create index lessons_by_text on lessons (text_hash);
create index lessons_by_update on lessons (team_id, updated_at, id);
create index lessons_by_creation on lessons (team_id, created_at, id);
create index lessons_by_confidence on lessons (team_id, confidence, id);
create index lessons_by_recurrence on lessons (team_id, recurrence_count, id);
create index lessons_by_clock on lessons (team_id, greatest(last_occurred_at, arrived_at));
create index lessons_by_topic on lessons (team_id, topic, kind);
create index lessons_by_kind on lessons (team_id, kind);
create index lessons_by_category on lessons (team_id, lower(coalesce(category, '')));
create index lessons_by_author on lessons (team_id, lower(author));
create index lessons_by_tag on lessons using gin (tags);
create index lessons_not_live on lessons (team_id, state) where state <> 'live';
create index lessons_by_keeper on lessons (merged_into) where merged_into is not null;
create index lessons_by_ref on lessons (team_id, topic, source_ref) where source_ref is not null;
create index lessons_by_source on lessons (team_id, source_id) where source_id is not null;
create unique index lessons_by_import on lessons (team_id, import_key) where import_key is not null;

-- Statistics would keep samples of the text, where a purge cannot reach them.
alter table lessons
  alter title set statistics 0, alter body set statistics 0,
  alter recommendation set statistics 0, alter context set statistics 0;

-- Every text that a lesson has had, the current one too. `vouched`: an admin wrote or approved it.
create table revisions (
  lesson_id uuid not null references lessons,
  revision int not null,
  kind text not null,
  title text not null,
  body text not null,
  recommendation text,
  context text,
  author text not null,
  vouched boolean not null,
  created_at timestamptz not null default clock_timestamp(),
  primary key (lesson_id, revision)
);
alter table revisions
  alter title set statistics 0, alter body set statistics 0,
  alter recommendation set statistics 0, alter context set statistics 0;

create table votes (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null,
  lesson_id uuid not null references lessons,
  revision int not null,  -- the text that was voted on
  voter text not null,
  agent text,
  role role not null,
  direction text not null check (direction in ('up', 'down')),
  created_at timestamptz not null default clock_timestamp()
);
create index votes_by_lesson on votes (lesson_id, created_at);

-- `team_id` is the reporter's: each team has its own occurrences of a global lesson.
create table occurrences (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null,
  lesson_id uuid not null references lessons,
  ref text,
  source text not null,
  reporter text not null,
  created_at timestamptz not null default now(),
  unique (lesson_id, team_id, ref)
);

-- The ends stay as they were made. A reader follows each to its keeper, so a merge moves nothing.
create table links (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null,
  source_id uuid not null references lessons,
  target_id uuid not null references lessons,
  relation text not null check (relation in (
    'references', 'depends_on', 'supersedes', 'contradicts', 'part_of', 'derived_from', 'causes')),
  reason text,
  author text not null,
  score numeric not null default 1 check (score between 0 and 10),
  accuracy numeric check (accuracy between 1 and 10),
  accuracy_count int not null default 0,
  use_count int not null default 0,
  last_used_at timestamptz,
  removed boolean not null default false,
  created_at timestamptz not null default clock_timestamp()
);
create index links_by_source on links (source_id);
create index links_by_target on links (target_id);

create table ratings (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null,
  lesson_id uuid references lessons,
  link_id uuid references links,
  rater text not null,
  agent text,
  useful boolean not null,
  accuracy int check (accuracy between 1 and 10),
  created_at timestamptz not null default clock_timestamp(),
  check (num_nonnulls(lesson_id, link_id) = 1)
);
create index ratings_by_lesson on ratings (lesson_id, created_at);

-- The inbox. A `removal` or a `flag` holds a copy of its target's text.
create table submissions (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null,
  type text not null check (type in ('lesson', 'edit', 'removal', 'flag')),
  status text not null default 'pending'
    check (status in ('pending', 'approved', 'rejected', 'duplicate', 'withdrawn')),
  topic text not null,
  kind text not null,
  title text not null,
  body text not null,
  recommendation text,
  context text,
  category text,
  tags text[] not null default '{}',
  axes jsonb not null default '{}',
  extras jsonb not null default '{}',
  source_ref text,
  text_hash uuid,
  author text not null,
  agent text,
  senders text[] not null,  -- the author, and whoever sent it again
  repeats int not null default 1,
  occurrence_refs text[] not null default '{}',
  reason text,
  conflict_reason text,
  matches jsonb not null default '[]',  -- ids, revisions and scores at queueing; never text
  target_id uuid references lessons,
  target_revision int,
  lesson_id uuid references lessons,  -- where its text went
  reviewed_by text,
  reviewed_at timestamptz,
  review_note text,
  created_at timestamptz not null default clock_timestamp(),
  foreign key (team_id, topic) references topics (team_id, name)
);
create index submissions_by_status on submissions (team_id, status, created_at, id);
create index submissions_by_age on submissions (team_id, created_at, id);
create index submissions_by_text on submissions (text_hash);
create index submissions_by_target on submissions (target_id) where target_id is not null;
create index submissions_open on submissions (team_id, author) where status = 'pending';
alter table submissions
  alter title set statistics 0, alter body set statistics 0,
  alter recommendation set statistics 0, alter context set statistics 0;

-- A team's stems, numbered as they first appear, so that a high number is a rare stem.
create table terms (
  id int generated always as identity primary key,
  team_id uuid not null,
  term text collate "C" not null,
  uses int not null,
  unique (team_id, term)
) with (fillfactor = 70);
alter table terms alter term set statistics 0;

-- The stems of a lesson or a submission (its subject), as sorted ids.
-- Two texts that share half their stems share one from their rarer halves, which `prefix` holds.
create table stems (
  subject_id uuid primary key,
  team_id uuid not null,
  topic text not null,
  of_body int[] not null,
  of_wording int[] not null,  -- title, body and recommendation
  of_title int[] not null,
  searched int[] not null,  -- every field; empty for a submission
  prefix int[] not null,
  signature bit(512) not null  -- a bit for each stem of the wording, to rule out most texts cheaply
);
create index stems_by_prefix on stems using gin (prefix) with (fastupdate = off);
create index stems_by_term on stems using gin (searched) with (gin_pending_list_limit = 256);

-- Unit vectors of any width. Only those of one model and width are ever compared.
create table vectors (
  subject_id uuid primary key,
  team_id uuid not null,
  topic text not null,
  model text not null,
  width int not null,
  embedding halfvec not null,
  -- The signs alone, which the index can hold.
  sketch varbit generated always as (binary_quantize(subvector(embedding, 1, 2048))) stored
);
alter table vectors alter embedding set storage main, alter embedding set statistics 0;
create index vectors_by_topic on vectors (team_id, model, width, topic) include (sketch, subject_id);

-- Numbered within a team, in the order of their commits. `{title}` in a summary is filled in when
-- it is read, so the log holds no lesson's text.
create table events (
  team_id uuid not null,
  id bigint not null,
  action text not null,
  actor text not null,
  agent text,
  role role not null,
  summary text not null,
  note text,
  lesson_id uuid,
  submission_id uuid,
  undone_by bigint,
  created_at timestamptz not null default clock_timestamp(),
  primary key (team_id, id)
);
create index events_by_actor on events (team_id, lower(actor), id);
create index events_by_time on events (team_id, created_at) include (action);

-- What an event did to a row: the values that it replaced, or null if it added the row.
-- `fields` is `{*}` when the event concerns the row as a whole.
create table changes (
  id bigint generated always as identity primary key,
  team_id uuid not null,
  event_id bigint not null,
  table_name text not null,
  row_id uuid not null,
  fields text[] not null,
  replaced jsonb
);
create index changes_by_event on changes (team_id, event_id);
create index changes_by_row on changes (row_id, event_id);

-- The first outcome of each request id, kept for a week.
create table requests (
  key_id uuid not null,
  request_id text not null,
  team_id uuid not null,
  rpc text not null,
  reply jsonb not null,
  created_at timestamptz not null default now(),
  primary key (key_id, request_id)
);
create index requests_by_age on requests (team_id, created_at);
alter table requests alter reply set statistics 0;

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
