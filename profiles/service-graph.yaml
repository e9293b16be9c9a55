# The service graph of OpenTelemetry's collector and of Tempo. `user` stands for callers from outside.
leave_out: "traces_service_graph_*"
defaults: {type: counter, component: server}

metrics:
  - {match: traces_service_graph_request_total, role: load}
  - match: traces_service_graph_request_failed_total
    as: traces_service_graph_request_error_ratio
    per: traces_service_graph_request_total
    role: symptom
    symptom: errors
  - match: traces_service_graph_request_server_seconds_sum
    as: traces_service_graph_server_latency_seconds
    per: traces_service_graph_request_server_seconds_count
    role: symptom
  - match: traces_service_graph_request_client_seconds_sum
    as: traces_service_graph_client_latency_seconds
    component: client
    peer: server
    unless: {client: user}
    per: traces_service_graph_request_client_seconds_count
    role: outbound
  - match: traces_service_graph_request_total
    unless: {client: user}
    caller: client
    callee: server
