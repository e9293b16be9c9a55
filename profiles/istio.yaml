# Istio's proxies. Both ends report a request: the callee's is its load and its symptoms, and the
# caller's is what it sees as a client. Means stand in for the buckets, which are 20 times as many.
leave_out: ["istio_*", "pilot_*", "galley_*", "citadel_*"]
defaults:
  type: counter
  component: destination_workload
  replica: [pod, pod_name, kubernetes_pod_name]
  host: node

metrics:
  - match: istio_requests_total
    where: {reporter: destination}
    address: destination_service_name
    role: load
  - match: istio_requests_total
    as: istio_request_error_ratio
    where: {reporter: destination, response_code: "5..|0"}
    per: {match: istio_requests_total, where: {reporter: destination}}
    role: symptom
    symptom: errors
  # gRPC answers 200, and gives its own status. These are the server's faults.
  - match: istio_requests_total
    as: istio_grpc_error_ratio
    where: {reporter: destination, grpc_response_status: "2|4|8|12|13|14|15"}
    per: {match: istio_requests_total, where: {reporter: destination}}
    role: symptom
    symptom: errors
  - match: istio_request_duration_milliseconds_sum
    as: istio_request_latency_milliseconds
    where: {reporter: destination}
    per: istio_request_duration_milliseconds_count
    role: symptom

  - match: istio_requests_total
    as: istio_outbound_error_ratio
    component: source_workload
    peer: [destination_workload, destination_service_name]
    where: {reporter: source, response_code: "5..|0"}
    per: {match: istio_requests_total, where: {reporter: source}}
    role: outbound
    symptom: errors
  - match: istio_request_duration_milliseconds_sum
    as: istio_outbound_latency_milliseconds
    component: source_workload
    peer: [destination_workload, destination_service_name]
    where: {reporter: source}
    per: istio_request_duration_milliseconds_count
    role: outbound

  # In ambient mode a waypoint alone reports requests, and its pod is no replica of the callee.
  - {match: istio_requests_total, where: {reporter: waypoint}, replica: [], host: [], role: load}
  - match: istio_requests_total
    as: istio_request_error_ratio
    where: {reporter: waypoint, response_code: "5..|0"}
    per: {match: istio_requests_total, where: {reporter: waypoint}}
    replica: []
    host: []
    role: symptom
    symptom: errors
  - match: istio_requests_total
    as: istio_grpc_error_ratio
    where: {reporter: waypoint, grpc_response_status: "2|4|8|12|13|14|15"}
    per: {match: istio_requests_total, where: {reporter: waypoint}}
    replica: []
    host: []
    role: symptom
    symptom: errors
  - match: istio_request_duration_milliseconds_sum
    as: istio_request_latency_milliseconds
    where: {reporter: waypoint}
    per: istio_request_duration_milliseconds_count
    replica: []
    host: []
    role: symptom

  - match: [istio_requests_total, istio_tcp_sent_bytes_total]
    unless: {destination_service_name: PassthroughCluster|BlackHoleCluster|InboundPassthrough.*}
    component: [source_workload, destination_workload]
    replica: []
    host: []
    caller: source_workload
    callee: [destination_workload, destination_service_name]
