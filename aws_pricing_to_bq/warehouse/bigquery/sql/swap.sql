-- DDL cannot be inside the publishing transaction, so a slow swap could land after a newer one.
-- The job itself repeats it in that case, even if its container is gone by then.
DECLARE seen INT64;
REPEAT
  SET seen = (${latest});
  CREATE OR REPLACE TABLE ${table} (${columns})
  CLUSTER BY ${cluster_by}
  OPTIONS (description = ${description}, labels = [('generation', '${generation}')])
  AS ${rows};
  UNTIL seen = (${latest})
END REPEAT
