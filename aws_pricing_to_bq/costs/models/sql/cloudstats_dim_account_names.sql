-- Grain: one row per account. The user's name comes first, then the report's latest.
WITH given AS (
  SELECT
    JSON_VALUE(account, '$.account_id') AS account_id,
    JSON_VALUE(account, '$.name') AS name,
    JSON_VALUE(account, '$.nickname') AS nickname,
    JSON_VALUE(account, '$.owner') AS owner
  FROM UNNEST(JSON_QUERY_ARRAY(PARSE_JSON(@accounts))) AS account
),

reported AS (
  SELECT account_id, account_name
  FROM (
    SELECT account_id, NULLIF(TRIM(account_name), '') AS account_name, MAX(date) AS last_date
    FROM ${named_lines}
    GROUP BY 1, 2
  )
  WHERE account_id IS NOT NULL
  QUALIFY ROW_NUMBER() OVER (PARTITION BY account_id ORDER BY account_name IS NULL, last_date DESC, account_name) = 1
)

SELECT
  account_id,
  COALESCE(name, account_name, 'Unknown') AS account_name,
  CONCAT(COALESCE(nickname, name, reported.account_name, 'Unknown'), ' (', account_id, ')') AS account_display_name,
  nickname AS account_nickname,
  owner AS account_owner
FROM given
FULL JOIN reported USING (account_id)
