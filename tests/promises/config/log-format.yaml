kind: log
fallback: true
timezone: UTC
lines:
  - {pattern: '(?<component>\w+)~(?<line>.*)', contains: "~", every_line: true, warning: prefixed}
  - {after_time: 'BEGIN$', level: error, message_below: true, message_ends: ;}
  - {pattern: 'AT .*', continues: true}
  - {pattern: '#', skip: true, once_seen: true}
objects:
  - {when: out, fields: {line: out}, split_at: 1024}
exceptions: ['THROWN (?<exception_type>\w+)']
levels: {info: OK, warning: ODD, error: BAD}
