formats: [table-format.yaml]
