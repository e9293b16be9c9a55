# Linkerd's proxies. Their names have no prefix, but all their series have a direction.
leave_out:
  - "control_re*"
  - "control_destination_*"
  - "control_identity_*"
  - "control_policy_*"
  - "identity_cert_*"
  - "inbound_http_authz_*"
  - "inbound_http_route_*"
  - "inbound_tcp_*"
  - "outbound_http_balancer_*"
  - "outbound_http_route_*"
  - "outbound_grpc_route_*"
  - "outbound_tcp_*"
  - "route_actual_*"
  - "route_request_total"
  - "route_response_*"
  - "stack_create_total"
  - "stack_drop_total"
  - "stack_poll_*"
  - "tokio_rt_*"

metrics:
  # 4191 is the proxy's own port, for probes and scrapes.
  - match: [response_total, response_latency_ms]
    where: {direction: inbound}
    unless: {target_port: "4191"}
    requests: server
  - match: [response_total, response_latency_ms]
    where: {direction: outbound}
    requests: client
    peer: [dst_deployment, dst_statefulset, dst_daemonset, dst_service, authority]
  - match: [request_total, response_total, response_latency_ms]
    where: {direction: ""}
    requests: server
  - {match: proxy_build_info}
