# Squid's native access log.
kind: log
lines:
  after_time: '(?<duration_ms>\d++) \S++ [A-Z_]++/(?<status>-?\d++) \d++ (?<request>\S++ \S++)'
  contains: HIER_
sample: |
  1772442000.123    250 10.0.0.1 TCP_MISS/200 512 GET http://a.org/cart - HIER_DIRECT/10.0.0.2 text/html
expected: info GET /cart 200 (0.25 s)
