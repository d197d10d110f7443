-- The guard's thresholds. `overlap` is the share of two texts' stems that both have (Jaccard).
-- `cosine` is null unless both have a vector of one model. docs/quality.md has the measurements.

-- Close enough to hold a write.
create function is_close(overlap float8, cosine float8) returns boolean language sql immutable as $$
  select overlap >= 0.5 or coalesce(cosine >= 0.82, false)
$$;

-- Worth listing as advice. No vector below `related_cosine` is looked at.
create function related_cosine() returns float8 language sql immutable as $$ select 0.6::float8 $$;

create function is_related(overlap float8, cosine float8) returns boolean
language sql immutable as $$
  select overlap >= 0.3 or coalesce(cosine >= related_cosine(), false)
$$;

-- One figure to order matches by.
create function closeness(overlap float8, cosine float8) returns float8 language sql immutable as $$
  select greatest(overlap, cosine)
$$;
