CREATE TABLE {ledger} (
  integration text,
  target_table text,
  export_id text COLLATE "C",
  method text NOT NULL,
  row_count bigint,
  imported_at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (integration, target_table, export_id)
);
COMMENT ON TABLE {ledger} IS 'The exports that aws-pricing-to-bq pg-sync has imported into this schema. Format 1.'
