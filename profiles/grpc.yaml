# go-grpc-middleware and its ports to other languages, and gRPC's own OpenTelemetry plugin.
leave_out:
  - "grpc_*_started*"
  - "grpc_*_msg_*"
  - "grpc_*_message_size*"
  - "grpc_client_attempt_*"

metrics:
  - match:
      - grpc_server_handled_total
      - grpc_server_handling_seconds
      - grpc_server_handled_latency_seconds
      - grpc_server_call_duration_seconds
    requests: server
    address: grpc_service
  - match:
      - grpc_client_handled_total
      - grpc_client_handling_seconds
      - grpc_client_completed_total
      - grpc_client_completed_latency_seconds
      - grpc_client_call_duration_seconds
    requests: client
    peer: [grpc_target, grpc_service]
