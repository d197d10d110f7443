-- What happens to a submission besides a decision. Constant defaults rewrite no row.
alter table submissions
  add snoozed_until timestamptz,
  add thread jsonb not null default '[]',  -- questions and answers, oldest first
  add first_sent jsonb,  -- the first wording, once an answer has brought another
  add unread_by text[] not null default '{}';  -- the senders who have not yet seen the decision

create index submissions_unread on submissions (team_id) where unread_by <> '{}';
