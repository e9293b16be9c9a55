kind: table
sample: |
  time,cpu
  2026-03-02T09:00:00Z,1
expected: [cpu]
