-- A date that goes into a timestamptz column is midnight UTC, wherever the server is.
SET LOCAL TimeZone = 'UTC';
-- An upsert compares rows as text, which must tell any two floats apart.
SET LOCAL extra_float_digits = 3;
-- So that a deferrable foreign key lets rows go and come back.
SET CONSTRAINTS ALL DEFERRED
