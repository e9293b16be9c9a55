# SimpleFormatter: the time and the method on one line, the level and the message on the next.
kind: log
lines:
  - pattern: '(?<time>[A-Z][a-z]{2} \d\d?, \d{4} [\d:]++ [AP]M) \S++(?: \S++)?$'
    message_below: true
  - {continues: true, pattern: '(?<level>SEVERE|WARNING|INFO|CONFIG|FINE|FINER|FINEST): '}
levels: {info: [CONFIG, FINER, FINEST]}
sample: |
  Mar 02, 2026 9:00:00 AM a.B run
  SEVERE: lost the lease
expected: error lost the lease
