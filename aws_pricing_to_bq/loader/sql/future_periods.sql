-- What began or ended after @day did so on @day. Periods that are left with no length are deleted.
UPDATE ${periods}
SET valid_from = LEAST(valid_from, @day), valid_to = IF(valid_to = DATE '9999-12-31', valid_to, LEAST(valid_to, @day))
WHERE valid_from > @day OR (valid_to > @day AND valid_to < DATE '9999-12-31');

DELETE FROM ${periods} WHERE valid_from = @day AND valid_to = @day
