-- The guard's thresholds. `overlap` is the share of two texts' stems that both have (Jaccard).
-- `cosine` is null unless both have a vector of one model. docs/quality.md has the measurements.

-- Whether a match is close enough to hold a write. With a cosine, shared words only lower its
-- threshold: two subjects in one template share half their words, and the model tells them apart.
create function is_close(overlap float8, cosine float8) returns boolean language sql immutable as $$
  select overlap >= 0.7 or coalesce(cosine + 0.2 * overlap >= 0.82, overlap >= 0.5)
$$;

-- Whether a match is close enough to list as related.
create function is_related(overlap float8, cosine float8) returns boolean
language sql immutable as $$
  select overlap >= 0.25 or coalesce(cosine >= 0.5, false)
$$;

-- One figure to order matches by.
create function closeness(overlap float8, cosine float8) returns float8 language sql immutable as $$
  select greatest(overlap, cosine)
$$;
