# Application and classic load balancers. Each of the three times is -1 if no target answered.
kind: log
lines:
  - contains: '"'
    after_time: |-
      (?x) [\w/-]++ \ \S+:\d++ \ \S++ \ (?<duration_s>[-\d.]++) \ (?<duration_s>[-\d.]++) \ (?<duration_s>[-\d.]++)
      \ (?<status>-?\d++) \ [^"]*+ "(?<request>[^"]*+)"
sample: |
  https 2026-03-02T09:00:00.186641Z app/lb/50dc 10.1.1.1:2817 10.0.0.1:80 0.010 0.200 0.040 200 200 34 366 "PUT https://a.org:443/a HTTP/1.1" "curl" - -
  2026-03-02T09:00:00.186641Z lb 10.1.1.1:2817 - -1 -1 -1 503 0 0 0 "PUT http://a.org:80/a HTTP/1.1" "curl" - -
expected:
  - info PUT /a 200 (0.25 s)
  - error PUT /a 503
