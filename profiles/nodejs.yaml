# prom-client's default metrics, and OpenTelemetry's instrumentation of the Node.js runtime.
leave_out:
  - "nodejs_active_*"
  - "nodejs_eventloop_*"
  - "nodejs_external_memory_bytes"
  - "nodejs_gc_*"
  - "nodejs_heap_*"
  - "v8js_*"
  - "process_heap_bytes"
  - "process_cpu_user_seconds_total"
  - "process_cpu_system_seconds_total"

metrics:
  - match:
      - nodejs_eventloop_lag_mean_seconds
      - nodejs_eventloop_lag_p99_seconds
      - nodejs_eventloop_delay_mean_seconds
      - nodejs_eventloop_delay_p99_seconds
    combine: max
    role: symptom
    exclusive: true
  - {match: nodejs_eventloop_utilization_ratio, combine: max, role: resource, part: cpu, limit: 1}
  - match: [nodejs_gc_duration_seconds_sum, v8js_gc_duration_seconds_sum]
    as: nodejs_gc_time_ratio
    type: counter
    unit: ratio
    role: resource
    part: memory
  - {match: [nodejs_heap_size_used_bytes, v8js_memory_heap_used_bytes], role: resource, part: memory}
