WITH offer AS (
  FROM read_json($path, maximum_object_size = 300000000, columns = {
    version: 'VARCHAR',
    products: 'MAP(VARCHAR, STRUCT(sku VARCHAR, productFamily VARCHAR, attributes JSON))',
    terms: 'MAP(VARCHAR, MAP(VARCHAR, MAP(VARCHAR, STRUCT(
      offerTermCode VARCHAR, sku VARCHAR, effectiveDate DATE, termAttributes JSON,
      priceDimensions MAP(VARCHAR, STRUCT(
        rateCode VARCHAR, description VARCHAR, beginRange VARCHAR, endRange VARCHAR, unit VARCHAR,
        pricePerUnit STRUCT(USD VARCHAR)
      ))
    ))))'
  })
),
products AS (SELECT unnest(map_values(products), max_depth := 2) FROM offer),
types AS (SELECT version, unnest(map_entries(terms), max_depth := 2) FROM offer),
skus AS (SELECT version, key AS term_type, unnest(map_values(value)) AS terms FROM types),
terms AS (SELECT version, term_type, unnest(map_values(terms), max_depth := 2) FROM skus),
rates AS (SELECT * EXCLUDE priceDimensions, unnest(map_values(priceDimensions), max_depth := 2) FROM terms)
SELECT
  $region AS region_code,
  * REPLACE (
    pricePerUnit.USD::DECIMAL(38, 18) AS pricePerUnit,
    beginRange::DECIMAL(38, 18) AS beginRange,
    NULLIF(endRange, 'Inf')::DECIMAL(38, 18) AS endRange
  )
FROM rates
LEFT JOIN products USING (sku)
