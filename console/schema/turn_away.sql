-- Runs before every install, in a transaction of its own.
--
-- Every RPC begins in `reader`, which reads the table of keys, and the install locks that table.
-- A call that waited for the lock would go on in functions that no longer exist. With this timeout
-- it fails at once instead, with an error that every release of the client tries again.

do $$
begin
  perform pg_advisory_xact_lock(hashtext('lessondesk install'));
  if to_regproc('lessondesk.reader') is null then return; end if;
  -- A newer store is refused in the next step, and must stay as it is.
  if (select max(version) from lessondesk.migrations) <= current_setting('lessondesk.version')::int then
    alter function lessondesk.reader set lock_timeout = '1ms';
  end if;
end $$;
