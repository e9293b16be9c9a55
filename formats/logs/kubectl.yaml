# `kubectl logs --prefix`. Containers are often all called "app", so the pod's workload is the component.
kind: log
lines:
  pattern: '\[pod/(?<pod>[^/\]]++)/(?<stream>[^\]]++)\] ?(?<line>.*)'
sample: |
  [pod/web-7d9f8c6b5-x2x4z/server] 2026-03-02T10:00:00.123456789+01:00 {"level":"warn","msg":"hot"}
  [pod/db-0/server] 2026-03-02T09:00:00.123456789Z ERROR lost
expected: ["warning web: hot", "error db: lost"]
