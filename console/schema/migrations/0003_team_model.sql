-- A team has one embedding model, named by the tag that its vectors carry. The revision is a commit
-- of a Hugging Face repository; a folder has none, since its tag is a digest.
alter table teams
  add embedding_model text,
  add embedding_revision text check (embedding_revision ~ '^[0-9a-f]{40}$');

-- A team keeps the model of its scans, or else that of most of its vectors, so nothing has to be
-- embedded again. A scan redoes every placement of another model, so the index names the model.
update teams t set embedding_model = coalesce(
  nullif((select max(p.model) from placements p where p.team_id = t.id), ''),
  (select v.model from vectors v where v.team_id = t.id and v.model <> 'unnamed'
   group by v.model order by count(*) desc, v.model limit 1))
where t.id <> '00000000-0000-0000-0000-000000000000';

-- Release 1.0 downloaded this revision of its default model.
update teams set embedding_revision = '751bff37182d3f1213fa05d7196b954e230abad9'
where embedding_model = 'Xenova/all-MiniLM-L6-v2';
