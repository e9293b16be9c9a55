# apache_exporter, which reads mod_status.
leave_out:
  - apache_connections
  - apache_cpuload
  - apache_generation
  - apache_load
  - apache_processes
  - apache_version
defaults: {exporter: true, type: counter}

metrics:
  - {match: apache_up, type: gauge, unit: ratio, role: symptom, symptom: errors, worse: lower, exclusive: true}
  - {match: apache_uptime_seconds_total, type: gauge, event: restart, when: falls}

  - {match: apache_accesses_total, role: load}
  - match: apache_duration_ms_total
    as: apache_request_duration_ms
    per: apache_accesses_total
    role: symptom

  - {match: apache_cpu_time_ms_total, role: resource, part: cpu}
  - {match: apache_sent_kilobytes_total, role: resource, part: network}
  # The scoreboard has a slot for every worker that there may be.
  - match: apache_workers
    type: gauge
    where: {state: busy}
    role: resource
    limit: {match: apache_scoreboard, combine: sum}
