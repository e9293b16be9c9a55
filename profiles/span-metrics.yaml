# Metrics that OpenTelemetry's collector and Tempo make of spans.
leave_out: ["traces_span_metrics_*", "traces_spanmetrics_*"]

metrics:
  - match:
      - traces_span_metrics_duration_milliseconds
      - traces_span_metrics_duration_seconds
      - traces_spanmetrics_latency
    where: {span_kind: SPAN_KIND_SERVER|SPAN_KIND_CONSUMER}
    requests: server
    unit: s
