-- Release 1.0 copied a Team Brain submission as if its sender had seen the newest text of each
-- lesson that it matches. Where that text is younger than the submission, the revision is taken
-- out, so that approval stops until an admin has read it.
with copied as (
  select s.id from events e
    join changes c on c.team_id = e.team_id and c.event_id = e.id and c.table_name = 'submissions'
    join submissions s on s.id = c.row_id and s.status = 'pending'
  where e.action = 'import' and e.note = 'Team Brain'
)
update submissions s set
  target_revision = (
    select r.revision from revisions r
    where r.lesson_id = s.target_id and r.revision = s.target_revision and r.created_at <= s.created_at),
  matches = to_jsonb(array(
    select match || case when exists (
        select from revisions r
        where r.lesson_id = (match ->> 'id')::uuid and r.revision = (match ->> 'revision')::int
          and r.created_at > s.created_at)
      then '{"revision": null}' else '{}' end::jsonb
    from jsonb_array_elements(s.matches) with ordinality listed(match, place) order by place))
where s.id in (select id from copied);
