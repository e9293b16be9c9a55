# `dstat --time --output FILE`, and its successors dool and pcp-dstat. A run adds to the file, and
# only its notes have the year.
kind: table
title: '(pcp-)?(dstat|dool) \S+ CSV output'
header: ['time|epoch']
groups: true
time: '.*\b(time|epoch)'
date: ['(?<day>\d\d)-(?<month>\d\d) (?<clock>.+)', '(?<month>[a-z]{3})-(?<day>\d\d) (?<clock>.+)']
notes:
  - 'Host: (?<host>\S+).*'
  - 'Cmdline: .* Date: (?<date>\d\d \w+ \d{4}) \S+ ?(?<zone>\S*)'
series:
  - {match: '.*cpu\d* usage.*', unit: '%'}
  - {match: '.*usage[ :]wai', means: disk}
  - {match: '(dsk|net)/.*[ :](read|writ|recv|send)|paging.*', unit: B/s}
  - {match: '(memory usage|swap).*', unit: B}
  - {match: '.*[ :](buff|buf|cach)', means: other}
  - {match: 'load avg.*|procs[ :]run', means: cpu}
  - {match: 'procs[ :]blk', means: disk}
  - {match: '(io/|system).*', unit: /s}
  - {match: '.*', means: '\0'}
sample: |
  "Dstat 0.7.3 CSV output"
  "Host:","db",,,,"User:","root"
  "Cmdline:","dstat -t -c -d --output dstat.csv 60",,,,"Date:","31 Dec 2026 23:59:00 CET"

  "system","total cpu usage",,"dsk/total",
  "time","usr","idl","read","writ"
  31-12 23:59:00,20.5,75.0,4096.0,0.0
  01-01 00:00:00,22.0,73.0,8192.0,512.0
expected:
  - 2026-12-31T22:59:00Z every 1 min
  - 'total cpu usage usr{host="db"} | db cpu | % | 20.5 22'
  - 'total cpu usage idl{host="db"} | db cpu lower | % | 75 73'
  - 'dsk/total read{host="db"} | db disk | B/s | 4096 8192'
  - 'dsk/total writ{host="db"} | db disk | B/s | 0 512'
