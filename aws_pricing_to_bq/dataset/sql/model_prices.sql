-- Grain: one row per token price of Bedrock. One model can have two prices for the same thing, so the SKU is part of it.
WITH prices AS (
  SELECT
    service_code,
    -- A file of all regions is filed under one.
    COALESCE(JSON_VALUE(attributes, '$.regionCode'), region_code) AS region_code,
    sku, usage_type, price_per_unit, unit, currency,
    JSON_VALUE(attributes, '$.provider') AS provider,
    COALESCE(
      JSON_VALUE(attributes, '$.model'),
      JSON_VALUE(attributes, '$.titanModel'),
      IF(service_code = '${marketplace}', REPLACE(service_name, ' (Amazon Bedrock Edition)', ''), NULL)
    ) AS model,
    -- AWS writes InputTokenCount, input-tokens and input_tokens.
    REGEXP_REPLACE(LOWER(COALESCE(usage_type, '')), '[^a-z0-9]', '') AS usage_words,
    REGEXP_REPLACE(LOWER(COALESCE(JSON_VALUE(attributes, '$.service_tier'), '')), '[^a-z0-9]', '') AS tier_words,
    REGEXP_REPLACE(LOWER(COALESCE(unit, '')), '[^a-z0-9]', '') AS unit_words,
    LOWER(COALESCE(JSON_VALUE(attributes, '$.inferenceType'), '')) AS inference_type,
    LOWER(COALESCE(JSON_VALUE(attributes, '$.feature'), '')) AS feature
  FROM aws_usage_prices_as_of(@as_of)
  WHERE service_code = '${bedrock}' OR service_code = '${marketplace}'
),

tokens AS (
  SELECT
    *,
    CASE
      WHEN usage_words LIKE '%cacheread%' THEN 'cache_read'
      WHEN REGEXP_CONTAINS(usage_words, 'cachewrite.*1h') THEN 'cache_write_1h'
      WHEN usage_words LIKE '%cachewrite%' THEN 'cache_write'
      WHEN usage_words LIKE '%cache%' THEN NULL
      WHEN usage_words LIKE '%customizationtraining' THEN 'training'
      WHEN usage_words LIKE '%inputtoken%' THEN 'input'
      WHEN usage_words LIKE '%outputtoken%' THEN 'output'
    END AS kind,
    CASE
      WHEN inference_type LIKE '%speech%' THEN 'speech_'
      WHEN inference_type LIKE '%audio%' THEN 'audio_'
      WHEN inference_type LIKE '%image%' THEN 'image_'
      WHEN inference_type LIKE '%video%' THEN 'video_'
      ELSE ''
    END AS medium,
    -- What follows the tokens in the usage type says how they are served.
    CONCAT(IF(usage_words LIKE '%token%', REGEXP_REPLACE(usage_words, '^.*token(?:count|s)?', ''), ''), tier_words)
      AS serving
  FROM prices
  WHERE unit_words LIKE '%token%' OR usage_words LIKE '%token%'
),

tiered AS (
  SELECT
    *,
    CONCAT(
      IF(serving LIKE '%custommodel%' OR feature LIKE '%customization%', '_custom', ''),
      IF(usage_words LIKE '%latencyoptimized%', '_latency_optimized', ''),
      IF(REGEXP_CONTAINS(serving, 'longctx|lctx|longcontext'), '_long_context', ''),
      IF(REGEXP_CONTAINS(CONCAT(serving, feature, inference_type), 'batch'), '_batch', ''),
      IF(REGEXP_CONTAINS(CONCAT(serving, inference_type), 'flex'), '_flex', ''),
      IF(REGEXP_CONTAINS(CONCAT(serving, inference_type), 'priority'), '_priority', '')
    ) AS tiers,
    REGEXP_CONTAINS(
      serving,
      '^(?:standard|batch|flex|priority|custommodel|latencyoptimized|longctx|lctx|longcontext|crossregion|global|1h|units)*$'
    ) AS is_known
  FROM tokens
)

SELECT
  CASE
    WHEN provider IS NOT NULL THEN provider
    WHEN model LIKE 'Nova %' OR model LIKE 'Titan%' THEN 'Amazon'
    WHEN model LIKE 'Claude%' THEN 'Anthropic'
    WHEN model LIKE 'Llama %' THEN 'Meta'
    WHEN model LIKE 'Cohere %' THEN 'Cohere'
  END AS provider,
  model,
  region_code,
  IF(kind IS NULL, 'other', CONCAT(medium, kind)) AS token_kind,
  CASE WHEN kind IS NULL OR NOT is_known THEN 'other' WHEN tiers = '' THEN 'standard' ELSE SUBSTR(tiers, 2) END AS tier,
  CASE
    WHEN usage_words LIKE '%global%' OR serving LIKE '%global%' THEN 'global'
    WHEN usage_words LIKE '%crossregion%' THEN 'cross_region'
    ELSE 'regional'
  END AS scope,
  CASE
    WHEN unit_words = '1ktokens' THEN price_per_unit * 1000
    WHEN unit_words = '1mtokens' THEN price_per_unit
    WHEN unit_words = 'units' AND service_code = '${marketplace}' AND kind IS NOT NULL AND is_known THEN price_per_unit
  END AS price_per_million,
  currency,
  sku,
  service_code,
  usage_type,
  price_per_unit,
  unit
FROM tiered
