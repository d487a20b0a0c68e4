SELECT service_code, region_code, offer_type, @day AS change_date FROM ${files}
