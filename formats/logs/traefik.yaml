# Traefik's access log in JSON. Its ServiceName is that of the backend, and not of who logs.
kind: log
objects:
  when: DownstreamStatus
  fields: {time: [StartUTC, time], status: DownstreamStatus, duration_ns: Duration, component: []}
sample: |
  {"DownstreamStatus":502,"Duration":250000000,"RequestMethod":"GET","RequestPath":"/cart","ServiceName":"web@docker","StartUTC":"2026-03-02T09:00:00.1Z","level":"info","msg":"","time":"2026-03-02T09:00:00Z"}
expected: error GET /cart 502 (0.25 s)
