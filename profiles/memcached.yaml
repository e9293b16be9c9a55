# memcached_exporter.
aliases: [memcached, ":11211"]
leave_out: "memcached_*"
defaults: {exporter: true, role: resource}

metrics:
  - {match: memcached_up, unit: ratio, role: symptom, symptom: errors, worse: lower, exclusive: true}
  - {match: memcached_uptime_seconds, role: none, event: restart, when: falls}
  - {match: memcached_commands_total, type: counter, role: load}
  - match: memcached_commands_total
    as: memcached_miss_ratio
    type: counter
    where: {command: get, status: miss}
    per: {match: memcached_commands_total, where: {command: get}}
    role: other
    worse: higher
  # A cache is meant to be full: what it has to evict tells more.
  - {match: memcached_items_evicted_total, type: counter, part: memory}
  - {match: memcached_current_connections, limit: memcached_max_connections}
  - {match: memcached_process_cpu_seconds_total, type: counter, part: cpu}
  - {match: memcached_written_bytes_total, type: counter, part: network}
