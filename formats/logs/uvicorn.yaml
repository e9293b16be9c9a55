# Uvicorn's request log, which leaves the time to what is around it.
kind: log
lines:
  contains: '"'
  pattern: 'INFO: ++\S++ - "(?<request>[^"]*+)" (?<status>-?\d++)'
sample: |
  2026-03-02T09:00:00Z stdout F INFO:     10.0.0.1:5000 - "GET /cart HTTP/1.1" 500 Internal Server Error
expected: error GET /cart 500
