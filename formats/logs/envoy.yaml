# Envoy's default access log and Istio's, as text and as JSON.
kind: log
lines:
  # Flags stand in place of the size; then come bytes received and sent, and two durations.
  - after_time: |-
      (?x) "(?<request>[^"]*+)" \ (?<status>-?\d++) \ [-A-Z]\S*+ (?:\ \S++)*?
      \ \d++ \ \d++ \ (?<duration_ms>\d++) \ \S++ \ "
  # Its own log: the thread, the level and the logger.
  - after_time: '\[\d++\]\[(?<level>[a-z]++)\]\[\w++\] '
objects:
  - when: [response_code, response_flags]
    fields: {duration_ms: duration}
  - when: [response_code, upstream_host]
    fields: {duration_ms: duration}
sample: |
  [2026-03-02T09:00:00.123Z] "PUT /a HTTP/1.1" 503 UH 0 19 250 - "-" "curl"
  [2026-03-02T09:00:00.123Z] "PUT /a HTTP/1.1" 200 - via_upstream - "-" 0 19 250 249 "-" "curl"
  {"start_time":"2026-03-02T09:00:00.123Z","method":"GET","path":"/a","response_code":200,"response_flags":"-","duration":250}
  [2026-03-02 09:00:00.123][12][warning][config] [source/a.cc:1] stream closed
expected:
  - error PUT /a 503 (0.25 s)
  - info PUT /a 200 (0.25 s)
  - info GET /a 200 (0.25 s)
  - warning stream closed
