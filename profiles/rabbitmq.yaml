# RabbitMQ's own Prometheus plugin.
aliases: [rabbitmq, ":5672"]
leave_out: ["rabbitmq_*", "erlang_mnesia_*", "erlang_vm_*", "telemetry_scrape_*"]
defaults: {role: resource}

metrics:
  - {match: rabbitmq_up, unit: ratio, role: symptom, symptom: errors, worse: lower, exclusive: true, exporter: true}
  - {match: rabbitmq_erlang_uptime_seconds, role: none, event: restart, when: falls}
  - {match: rabbitmq_global_messages_received_total, type: counter, role: load}
  - match: rabbitmq_global_messages_unroutable_dropped_total
    type: counter
    role: symptom
    symptom: errors
    exclusive: true

  # Past either watermark, it blocks all publishers.
  - match: rabbitmq_process_resident_memory_bytes
    part: memory
    limit: rabbitmq_resident_memory_limit_bytes
  - {match: rabbitmq_disk_space_available_bytes, part: disk, worse: lower}
  - {match: rabbitmq_process_open_fds, limit: rabbitmq_process_max_fds}
  - {match: rabbitmq_erlang_scheduler_run_queue, part: cpu}

  - match: [rabbitmq_queue_messages_ready, rabbitmq_queue_messages_unacked]
    labels: queue
    role: other
    worse: higher
  - {match: rabbitmq_queue_consumers, labels: queue, role: other, worse: lower}
  - {match: rabbitmq_global_messages_redelivered_total, type: counter, role: other, worse: higher}
