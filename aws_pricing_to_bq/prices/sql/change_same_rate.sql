-- A rate in another currency is another rate, so that no row mixes two.
ended.change_date = begun.change_date
AND ended.service_code = begun.service_code
AND ended.region_code = begun.region_code
AND ended.offer_type = begun.offer_type
AND ended.rate_code = begun.rate_code
AND ended.compared_currency = begun.compared_currency
