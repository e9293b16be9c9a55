# The calls that OpenTelemetry's instrumentation times: HTTP, RPC, databases and brokers.
defaults:
  requests: client
  peer:
    - peer_service
    - server_address
    - net_peer_name
    - http_host
    - rpc_service
    - db_system_name
    - db_system
    - messaging_system
  port: [server_port, net_peer_port]

metrics:
  - match:
      - http_client_request_duration
      - db_client_operation_duration
      - db_client_operation_duration_seconds
      - messaging_client_operation_duration
      - messaging_client_operation_duration_seconds
      - messaging_publish_duration
      - messaging_publish_duration_seconds
      - rpc_client_call_duration
      - rpc_client_call_duration_seconds
    unit: s
  - match:
      - http_client_duration
      - http_client_duration_milliseconds
      - rpc_client_duration
      - rpc_client_duration_milliseconds
    unit: ms
