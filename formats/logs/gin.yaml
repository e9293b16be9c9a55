# The request log of Go's Gin.
kind: log
lines:
  after_time: '\| *+(?<status>-?\d++) *+\| *+(?<duration>\S++) *+\|[^|]*+\| *+(?<method>[A-Z]++) ++"?(?<path>[^"]*+)'
sample: |
  [GIN] 2026/03/02 - 09:00:00 | 200 |     250µs |   10.0.0.1 | PUT      "/a"
  [GIN] 2026/03/02 - 09:00:00 | 503 |      1m2s |        ::1 | PUT      "/a"
expected:
  - info PUT /a 200 (0.00025 s)
  - error PUT /a 503 (62 s)
