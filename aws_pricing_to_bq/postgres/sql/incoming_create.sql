-- It has the target's types, so COPY names the column of a value that does not fit.
CREATE TEMPORARY TABLE {incoming} ON COMMIT DROP AS SELECT {columns} FROM {table} WITH NO DATA
