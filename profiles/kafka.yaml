# kafka_exporter. A group's lag is its consumers', and so is that of the component of its name.
aliases: [kafka, ":9092"]
leave_out: ["kafka_topic_partition*", "kafka_topic_config*", "kafka_consumergroup_*"]
defaults: {exporter: true}

metrics:
  - {match: kafka_brokers, role: symptom, symptom: errors, worse: lower, exclusive: true}
  - match: kafka_topic_partition_under_replicated_partition
    role: symptom
    symptom: errors
    exclusive: true
  - match: kafka_topic_partition_current_offset
    as: kafka_messages_produced_total
    type: counter
    unless: {topic: "__.*"}
    labels: topic
    role: load
  - match: kafka_consumergroup_lag
    component: consumergroup
    labels: topic
    role: other
    worse: higher
  - {match: kafka_consumergroup_members, component: consumergroup, role: other, worse: lower}
