formats: [table-format.yaml, table-keys.yaml]
