-- DuckDB's dialect: GoogleSQL's functions, where DuckDB's own give another value. A user's query gets those it needs.
-- `invoke` evaluates each argument once; without it, nested calls would grow exponentially.

-- DuckDB adds the scales of a product and has 38 digits in all, so whole parts and fractions are multiplied apart.
CREATE TEMP MACRO google_multiply(x, y) AS invoke(
  lambda a, b: a * trunc(b) + trunc(a) * (b - trunc(b)) + ((a - trunc(a)) * (b - trunc(b)))::DECIMAL(38, 18),
  x::DECIMAL(38, 18), y::DECIMAL(38, 18)
);

-- The decimal without its sign, in units of 10^-18.
CREATE TEMP MACRO google_units(x) AS
  trunc(abs(x))::HUGEINT * 1000000000000000000 + ((abs(x) - trunc(abs(x))) * 1000000000000000000)::HUGEINT;

-- Long division to 18 decimals: at once for a small divisor, else digit by digit, so that nothing overflows.
CREATE TEMP MACRO google_divide(x, y, rounds) AS invoke(
  lambda a, b: invoke(
    lambda sign, top, bottom: invoke(
      lambda sign, whole, bottom, step: sign * (
        whole::DECIMAL(38, 18)
        + (step[1] + (rounds AND step[2] >= bottom - step[2])::INT)::DECIMAL(20, 0) * 0.000000000000000001
      ),
      sign,
      top // bottom,
      bottom,
      CASE
        WHEN bottom < 100000000000000000000 THEN
          [top % bottom * 1000000000000000000 // bottom, top % bottom * 1000000000000000000 % bottom]
        ELSE list_reduce(
          list_resize([[bottom]], 18, [bottom]),
          lambda so_far, divisor: [so_far[1] * 10 + so_far[2] * 10 // divisor[1], so_far[2] * 10 % divisor[1]],
          [0::HUGEINT, top % bottom]
        )
      END
    ),
    sign(a) * sign(b), google_units(a), google_units(b)
  ),
  x::DECIMAL(38, 18), y::DECIMAL(38, 18)
);

CREATE TEMP MACRO google_finite(x) AS invoke(
  lambda n: CASE WHEN NOT isfinite(n) THEN error('floating point error') ELSE n END, x
);

CREATE TEMP MACRO google_ieee_divide(x, y) AS invoke(
  lambda a, b: CASE WHEN b = 0 THEN sign(a) * 'inf'::DOUBLE ELSE a / b END, x::DOUBLE, y::DOUBLE
);

CREATE TEMP MACRO google_decimal_text(x) AS regexp_replace(x::VARCHAR, '\.0*$|(\.\d*[1-9])0+$', '\1');

CREATE TEMP MACRO google_float_text(x) AS invoke(
  lambda n: CASE WHEN printf('%.15g', n)::DOUBLE = n THEN printf('%.15g', n) ELSE printf('%.17g', n) END, x::DOUBLE
);

CREATE TEMP MACRO google_grouped(x) AS invoke(
  lambda text: regexp_extract(text, '^-?') || printf('%,d', regexp_extract(text, '\d+')::HUGEINT)
    || regexp_extract(text, '\..*'),
  x
);

-- Google writes three or six decimals of a second.
CREATE TEMP MACRO google_time_text(x) AS regexp_replace(
  regexp_replace(x::VARCHAR, '(\.(?:\d|\d{4}))(\+00)?$', '\10\2'), '(\.(?:\d\d|\d{5}))(\+00)?$', '\10\2'
);

-- DuckDB would read 0.25 as the integer 0, and yes as true. What Google does not read is made unreadable.
CREATE TEMP MACRO google_castable(x, pattern) AS invoke(
  lambda text: CASE WHEN regexp_full_match(text, pattern) THEN text ELSE '"' || text || '"' END, x
);

CREATE TEMP MACRO google_length(x) AS invoke(
  lambda n: CASE WHEN n < 0 THEN error('a length cannot be negative') ELSE n END, x
);

CREATE TEMP MACRO google_substring(x, y, z) AS invoke(
  lambda text, start, size: substr(
    text, CASE WHEN start = 0 OR start < -length(text) THEN 1 ELSE start END, size
  ),
  x::VARCHAR, y::BIGINT, google_length(z::BIGINT)
);

-- `position` counts from 1. DuckDB would count a negative one from the end.
CREATE TEMP MACRO google_element(x, y, is_safe) AS invoke(
  lambda items, position: CASE
    WHEN position BETWEEN 1 AND len(items) THEN items[position]
    WHEN NOT is_safe AND items IS NOT NULL AND position IS NOT NULL THEN error('array index is out of bounds')
  END,
  x, y::BIGINT
);

CREATE TEMP MACRO google_slice(x, y, z) AS invoke(
  lambda items, first, last: list_slice(items, first + (first >= 0)::INT, last + (last >= 0)::INT), x, y, z
);

-- Weeks begin on `first_day`, which is 0 for Sunday. The days before a year's first such day are week 0.
CREATE TEMP MACRO google_week(x, first_day) AS invoke(
  lambda day: (dayofyear(day) + 6 - (dayofweek(day) + 7 - first_day) % 7) // 7, x
);
