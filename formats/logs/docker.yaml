# Docker's json-file driver, also as Fluent Bit passes it on; and its journald driver, which marks
# all of standard error as errors.
kind: log
objects:
  - when: [log, stream]
    fields: {line: log, message: [], stream: stream, partial: [logtag, _p]}
    split_at: 16384
  - when: [CONTAINER_ID, __REALTIME_TIMESTAMP]
    fields: {line: MESSAGE, message: [], level: [], stream: PRIORITY, partial: CONTAINER_PARTIAL_MESSAGE}
sample: |
  {"log":"WARN hot\n","stream":"stderr","time":"2026-03-02T09:00:00.1Z"}
  {"__REALTIME_TIMESTAMP":"1772442000000001","PRIORITY":"3","CONTAINER_ID":"5e0b","CONTAINER_NAME":"db","MESSAGE":"INFO rea","CONTAINER_PARTIAL_MESSAGE":"true"}
  {"__REALTIME_TIMESTAMP":"1772442000000001","PRIORITY":"3","CONTAINER_ID":"5e0b","CONTAINER_NAME":"db","MESSAGE":"dy"}
expected: [warning hot, "info db: ready"]
