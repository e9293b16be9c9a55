# Netdata draws what is written or sent below the axis, and exports it so. Its CSV has no mark of its
# own, so this holds for every plain table.
kind: table
series:
  - match: '.*(writ|(?<![a-z])(sent|out|outbound|tx|transmit\w*)(?![a-z])|(?-i:Out[A-Z])).*'
    as: positive
sample: |
  time,disk_reads,disk_writes,outside_celsius
  2026-03-02 09:01:00,300,-80000,-3
  2026-03-02 09:00:00,310,0,-4
expected:
  - 2026-03-02T09:00:00Z every 1 min
  - 'disk_reads | system disk | | 310 300'
  - 'disk_writes | system disk | | 0 80000'
  - 'outside_celsius | system other | | -4 -3'
