# Envoy on its own, or as a gateway. Istio's sidecars name their labels otherwise, and are read by
# Istio's profile.
leave_out: "envoy_*"

metrics:
  - match: envoy_http_downstream_rq_xx
    type: counter
    unless: {envoy_http_conn_manager_prefix: "|admin|stats|agent|eg-.*"}
    requests: server
    fails: {envoy_response_code_class: "5"}
  - match: envoy_http_downstream_rq_time
    unless: {envoy_http_conn_manager_prefix: "|admin|stats|agent|eg-.*"}
    requests: server
    unit: ms
  - match: envoy_cluster_upstream_rq_xx
    type: counter
    unless: {envoy_cluster_name: "|xds.*|prometheus_stats"}
    requests: client
    peer: envoy_cluster_name
    fails: {envoy_response_code_class: "5"}
  - match: envoy_cluster_upstream_rq_time
    unless: {envoy_cluster_name: "|xds.*|prometheus_stats"}
    requests: client
    peer: envoy_cluster_name
    unit: ms
  - match: envoy_cluster_membership_healthy
    as: envoy_cluster_healthy_ratio
    unless: {envoy_cluster_name: "|xds.*|prometheus_stats"}
    per: envoy_cluster_membership_total
    peer: envoy_cluster_name
    role: outbound
    symptom: errors
    worse: lower
  # Its own circuit breaker refused these.
  - match: envoy_cluster_upstream_rq_pending_overflow
    type: counter
    unless: {envoy_cluster_name: "|xds.*|prometheus_stats"}
    labels: envoy_cluster_name
    role: resource
