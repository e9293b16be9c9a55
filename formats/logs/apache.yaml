# Apache's combined format, followed by %D.
kind: log
lines:
  - contains: '"'
    after_time: |-
      (?x) (?:\S*\.\S*\ )? "(?<request>(?:[^"\\]++|\\.)*+)" \ (?<status>-?\d++) \ \S++
      (?:\ "(?:[^"\\]++|\\.)*+")*+ \ (?<duration_us>\d++) $
    warning: >-
      the number that ends each request was taken for its duration in microseconds (Apache's %D);
      if it is not, give a pattern in the config
sample: |
  10.0.0.1 - - [02/Mar/2026:09:00:00 +0000] "GET /cart HTTP/1.1" 200 512 "-" "curl/8.1" 250000
expected: info GET /cart 200 (0.25 s)
