formats: [log-format.yaml]
