-- a * b to 18 decimals. DuckDB adds the scales of a product and has 38 digits in all,
-- so the whole parts and the fractions are multiplied apart.
(
  ${a} * TRUNC(${b})
  + TRUNC(${a}) * (${b} - TRUNC(${b}))
  + TRUNC((${a} - TRUNC(${a})) * (${b} - TRUNC(${b})), 18)
)
