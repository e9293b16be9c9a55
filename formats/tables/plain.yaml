# The usual names of a plain table's columns, in lower case and without punctuation. They cover the
# exports of Grafana, Datadog, pandas and spreadsheets.
kind: table
words:
  time: >-
    time timestamp ts t date datetime dt epoch unixtime timeutc timestamputc timems timestampms times
    timeseconds elapsed elapsedtime elapsedseconds zeit zeitstempel datum fecha temps
  value: value values val metricvalue wert
  metric: metric metricname field kpi kpiname series seriesname variable
  # Beside "metric", a "name" is a host's.
  metric_or_label: name key item target counter measure measurement parameter sensor
  metric_prefix: measurement
  label: >-
    service servicename component app application job host hostname server node instance pod podname
    container containername namespace cluster region zone device endpoint path route database db
    queue topic machine entity source tier
  label_set: labels tags dimensions group scope
  # Labels where times recur, although they hold numbers.
  numbered: >-
    le quantile percentile code status statuscode httpstatus id shard partition port pid table node
    host instance replica hostid nodeid serverid machineid instanceid serviceid itemid
  # Labels also where they do not, if their numbers take turns.
  identifier: >-
    worker workerid tenant tenantid customer customerid account accountid broker brokerid rank shard
    shardid partition replica instance instanceid node nodeid host hostid serverid
  row_number: index row no nr unnamed0
  remark: note notes comment comments remark remarks description annotation
  message: message msg content log line body raw text
sample: |
  query,group,time,value
  cpu,service:db,1772442000,20.5
  cpu,service:db,1772442060,22
expected:
  - 2026-03-02T09:00:00Z every 1 min
  - 'cpu{service="db"} | db cpu | | 20.5 22'
