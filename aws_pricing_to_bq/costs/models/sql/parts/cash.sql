-- Discount lines take the discount off the gross amounts, so net amounts beside them would take it twice.
IF(has_discount_lines, unblended_cost, COALESCE(net_unblended_cost, unblended_cost))
