inputs: [metrics.csv, "logs/*.log"]
prometheus:
  url: https://prometheus.example/prefix
  token_file: prometheus/token
  token_env: PROMETHEUS_TOKEN
  user: reader
  password_file: prometheus/password
  password_env: PROMETHEUS_PASSWORD
  ca_file: prometheus/ca.pem
  cert_file: prometheus/cert.pem
  key_file: prometheus/key.pem
  tenant: shop
  tenant_header: X-Tenant
  match: cluster="eu"
  concurrency: 2
  timeout: 20s
  max_series: 1000
loki:
  url: https://loki.example
  token_file: loki/token
  token_env: LOKI_TOKEN
  user: reader
  password_file: loki/password
  password_env: LOKI_PASSWORD
  ca_file: loki/ca.pem
  cert_file: loki/cert.pem
  key_file: loki/key.pem
  tenant: shop
  tenant_header: X-Tenant
  streams: '{namespace="shop"}'
  concurrency: 3
  timeout: 40s
  max_lines: 5000
jaeger:
  url: https://jaeger.example
  token_file: jaeger/token
  token_env: JAEGER_TOKEN
  user: reader
  password_file: jaeger/password
  password_env: JAEGER_PASSWORD
  ca_file: jaeger/ca.pem
  cert_file: jaeger/cert.pem
  key_file: jaeger/key.pem
  tenant: shop
  tenant_header: X-Tenant
  concurrency: 2
  timeout: 30s
  max_spans: 9000
trace_url: https://traces.example/{trace_id}
service: checkout
deadline: 30s
timezone: "+02:00"
date_order: dmy
decimal: comma
step: 15s
memory_limit: 512MiB
ignore: ["go_*"]
counters: jobs_done
gauges: [queue_total]
profiles: [profile.yaml]
series:
  - {match: "pg_*", component: db, role: resource, part: disk, worse: lower}
  - {match: a, role: symptom, part: cpu, worse: higher}
  - {match: b, role: outbound, part: memory, worse: either}
  - {match: c, role: load, part: network}
  - {match: d, role: host, part: code}
  - {match: e, role: confidence}
  - {match: f, role: other}
topology:
  web: api
  api: [cache, db]
network:
  tiers:
    web: [disk, network]
    db: [disk, cache]
  problems:
    backup: [db/disk]
  sensors:
    db_io: {watches: db/disk, kind: correlation, series: "db_disk_*"}
    web_io: {watches: [web/disk], kind: deviation, series: ["web_disk_*"]}
    db_mrc: {watches: db/cache, kind: miss_ratio}
    mix: {watches: workload, kind: load_mix}
    web_log: {watches: web, kind: log_mix}
    link: {watches: web/network, kind: confidence, series: link_degraded}
    deploys: {watches: web/environment, kind: change}
  arcs:
    - db/cache -> db/disk inverse 0.8
    - db -> web direct
  off: [mix, environment]
slo:
  - web_latency_seconds < 500ms
  - errors / requests < 1%
incidents: {min_length: 2min, tolerated_gap: 7min}
watched_files:
  - {path: my.cnf, component: db}
  - nginx.conf
maintenance:
  - 2026-03-01T02:00Z..+2h
logs:
  miner: cosine
  keywords: [denied]
  secrets: keep
  files:
    - {match: "billing*.log", component: billing, pattern: '^(?<time>\S+) (?<message>.*)', timezone: "+03:00"}
store: incidents.db
instance: eu-west
aliases: {cpu_pct: node_cpu_percent}
dependencies: {eu-west: [billing]}
drills:
  rest: 6min
  stop_timeout: 45s
  abort_unless: errors < 5
  faults:
    - {name: db-disk, start: ./hog, stop: ./calm, duration: 4min, component: db, part: disk}
    - {name: rush, start: ./clients 500, stop: ./clients 100, duration: 3min, workload: yes}
serve:
  listen: 127.0.0.1:9000
  token_file: serve/token
  url: https://culprit.example
  window: 3h
  delay: 10s
  debounce: 1min
  catch_up: 2d
  retention: 30d
  receive: true
  disk_limit: 2GiB
  agents_annotate: true
notify:
  - kind: alertmanager
    name: pager
    labels: {team: shop}
    url: https://alertmanager.example
    token_file: notify/token
    token_env: NOTIFY_TOKEN
    user: reader
    password_file: notify/password
    password_env: NOTIFY_PASSWORD
    ca_file: notify/ca.pem
    cert_file: notify/cert.pem
    key_file: notify/key.pem
    tenant: shop
    tenant_header: X-Tenant
  - {kind: slack, url_file: slack-url}
  - {kind: webhook, url: "https://tickets.example/hook"}
