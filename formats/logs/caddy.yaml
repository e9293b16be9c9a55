# Caddy's access log.
kind: log
objects:
  when: [request.uri, request.method, logger]
  fields: {duration_s: duration, message: []}
sample: |
  {"level":"info","ts":1772442000.52,"logger":"http.log.access","msg":"handled request","request":{"remote_ip":"10.0.0.1","proto":"HTTP/2.0","method":"GET","host":"a.org","uri":"/cart","headers":{"Accept":["*/*"]}},"duration":0.25,"size":512,"status":200,"resp_headers":{"Server":["Caddy"]}}
expected: info GET /cart 200 (0.25 s)
