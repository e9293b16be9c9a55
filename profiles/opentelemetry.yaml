# OpenTelemetry's semantic conventions, before and after they became stable. An exporter may or may
# not add the unit to a name.
leave_out:
  - "otel_*"
  - "rpc_*_per_rpc*"
  - "http_client_connection_duration*"
  - "db_client_response_returned_rows*"
  - "db_client_connection*_create_time*"
  - "db_client_connection*_idle_m*"
  - "db_client_connection*_use_time*"

metrics:
  - {match: target_info, tells: version, labels: service_version}

  - match: [http_server_request_duration, http_server_request_duration_seconds]
    requests: server
    unit: s
  - match: [http_server_duration, http_server_duration_milliseconds, http_server_duration_seconds]
    requests: server
    unit: ms
  - match: [rpc_server_duration, rpc_server_duration_milliseconds, rpc_server_call_duration_seconds]
    requests: server
    unit: ms
    address: rpc_service
  - match: [messaging_process_duration, messaging_process_duration_seconds]
    requests: server
    unit: s

  - match: db_client_connection_count
    where: {db_client_connection_state: used}
    labels: db_client_connection_pool_name
    role: resource
    limit: {match: db_client_connection_max}
  - match: db_client_connections_usage
    where: {state: used}
    labels: pool_name
    role: resource
    limit: {match: db_client_connections_max}
  - match: [db_client_connection_pending_requests, db_client_connections_pending_requests]
    role: resource
  - match: [db_client_connection_timeouts_total, db_client_connections_timeouts_total]
    type: counter
    role: symptom
    symptom: errors
    exclusive: true
  - match: db_client_connection_wait_time_seconds_sum
    as: db_client_connection_wait_seconds
    type: counter
    per: db_client_connection_wait_time_seconds_count
    role: symptom
    exclusive: true
  - match: db_client_connections_wait_time_milliseconds_sum
    as: db_client_connection_wait_milliseconds
    type: counter
    per: db_client_connections_wait_time_milliseconds_count
    role: symptom
    exclusive: true
  - match: [http_server_active_requests]
    role: other
    worse: higher

  - {match: process_cpu_time_seconds_total, type: counter, role: resource, part: cpu}
  - {match: process_memory_usage_bytes, role: resource, part: memory}
