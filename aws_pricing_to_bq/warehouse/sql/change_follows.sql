later.service_code = earlier.service_code
AND later.region_code = earlier.region_code
AND later.offer_type = earlier.offer_type
AND later.valid_from = earlier.valid_to
