# MongoDB's JSON, and its text before 4.4.
kind: log
lines:
  after_time: '(?<level>[FEWID])\d? ++[A-Z_-]++ ++\[[^\]]*+\] '
objects:
  when: [t.$date, s]
  fields:
    time: t.$date
    level: s
    exception_type: attr.error.codeName
    exception_message: [attr.error.errmsg, attr.error, attr.errMsg]
sample: |
  {"t":{"$date":"2026-03-02T09:00:00.000+00:00"},"s":"E","c":"STORAGE","id":22435,"ctx":"conn1","msg":"write failed","attr":{"error":{"codeName":"OutOfDiskSpace","errmsg":"no space"}}}
  {"t":{"$date":"2026-03-02T09:00:00.000+00:00"},"s":"D2","c":"NETWORK","id":22943,"ctx":"listener","msg":"Connection accepted"}
  2026-03-02T09:00:00.000+0000 W  NETWORK  [conn1] slow peer
expected:
  - "error write failed: OutOfDiskSpace: no space"
  - info Connection accepted
  - warning slow peer
