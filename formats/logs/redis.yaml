# Redis and Valkey give the level as a sign.
kind: log
lines:
  contains: ":"
  pattern: '\d++:[MSCX] (?<time>\d\d \w{3} (?:\d{4} )?[\d:.]++) (?<level>[-.*#]) '
levels: {info: [., "-", "*"], warning: "#"}
sample: |
  1:M 02 Mar 2026 09:00:00.123 * Ready to accept connections
  1:S 02 Mar 2026 09:00:00.123 # Connection with master lost
expected: [info Ready to accept connections, warning Connection with master lost]
