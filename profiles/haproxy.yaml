# HAProxy's own exporter, which says `proxy`, and haproxy_exporter, which says `frontend` or `backend`.
leave_out: "haproxy_*"

metrics:
  - {match: haproxy_up, unit: ratio, role: symptom, symptom: errors, worse: lower, exclusive: true, exporter: true}
  - {match: haproxy_process_start_time_seconds, event: restart, when: dates}
  - match: haproxy_frontend_http_responses_total
    unless: {proxy: stats|prometheus|metrics, frontend: stats}
    requests: server

  - match: haproxy_backend_http_responses_total
    unless: {proxy: stats|prometheus|metrics, backend: stats}
    requests: client
    peer: [proxy, backend]
  # Each is the mean of the last 1,024 requests.
  - match:
      - haproxy_backend_response_time_average_seconds
      - haproxy_backend_http_response_time_average_seconds
    unless: {proxy: stats|prometheus|metrics, backend: stats}
    peer: [proxy, backend]
    role: outbound
  - match: haproxy_backend_connection_errors_total
    type: counter
    unless: {proxy: stats|prometheus|metrics, backend: stats}
    peer: [proxy, backend]
    role: outbound
    symptom: errors
  - {match: haproxy_backend_current_queue, labels: [proxy, backend], role: other, worse: higher}

  - match: haproxy_process_current_connections
    role: resource
    limit: haproxy_process_max_connections
  - {match: haproxy_process_idle_time_percent, role: resource, part: cpu, worse: lower}
