# The files of containerd and CRI-O, and `kubectl logs` or `docker logs` with --timestamps.
kind: log
lines:
  - after_time: '(?<stream>stdout|stderr) (?:(?<partial>P)|F)\S*+ ?(?<line>.*)'
  - pattern: '(?<time>\d{4}-\d\d-\d\dT[\d:]{8}\.\d{9}(?:Z|[+-]\d\d:\d\d))(?: |$)(?!std(?:out|err) [PF])(?<line>.*)'
sample: |
  2026-03-02T09:00:00.1Z stdout P {"level":"error","msg":"page fl
  2026-03-02T09:00:00.1Z stderr F WARN hot
  2026-03-02T09:00:00.1Z stdout F ush failed"}
  2026-03-02T14:30:00.123456789+05:30 level=warn msg=slow
expected:
  - warning hot
  - error page flush failed
  - warning slow
