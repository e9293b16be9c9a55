# redis_exporter, for Redis and Valkey. Its series are named one by one, since a client's may start
# with "redis" too.
aliases: [redis, valkey, ":6379"]
clients: ["*redis*pool*", "*redis_client_request*", "*redis_command_duration*", "lettuce_*", "jedis_*"]
leave_out:
  - "redis_active_defrag_*"
  - "redis_allocator_*"
  - "redis_aof_*"
  - "redis_client_output_*"
  - "redis_client_query_*"
  - "redis_client_recent_*"
  - "redis_clients_*"
  - "redis_cluster_*"
  - "redis_commands_*"
  - "redis_config_*"
  - "redis_connected_slave*"
  - "redis_connections_received_total"
  - "redis_cpu_*"
  - "redis_current_*"
  - "redis_db_*"
  - "redis_defrag_*"
  - "redis_dump_*"
  - "redis_errors_total"
  - "redis_eventloop_*"
  - "redis_expired_*"
  - "redis_instantaneous_*"
  - "redis_io_*"
  - "redis_keyspace_*"
  - "redis_last_*"
  - "redis_latency_*"
  - "redis_latest_fork_*"
  - "redis_lazyfree*"
  - "redis_master_*"
  - "redis_mem_*"
  - "redis_memory_*"
  - "redis_migrate_*"
  - "redis_module_*"
  - "redis_net_*"
  - "redis_number_of_*"
  - "redis_process_id"
  - "redis_pubsub*"
  - "redis_rdb_*"
  - "redis_repl*"
  - "redis_second_repl_offset"
  - "redis_slave_*"
  - "redis_slowlog_*"
  - "redis_target_scrape_*"
  - "redis_total_*"
  - "redis_tracking_*"
  - "redis_unexpected_error_replies"
defaults: {exporter: true, type: counter, address: addr}

metrics:
  - match: [redis_up, redis_master_link_up]
    type: gauge
    unit: ratio
    role: symptom
    symptom: errors
    worse: lower
    exclusive: true
  - {match: redis_uptime_in_seconds, type: gauge, event: restart, when: falls}

  - {match: redis_commands_processed_total, role: load}
  - match: redis_commands_duration_seconds_total
    as: redis_command_latency_seconds
    per: redis_commands_total
    role: symptom
    exclusive: true
  - match: redis_commands_rejected_calls_total
    as: redis_rejected_command_ratio
    per: redis_commands_total
    role: symptom
    symptom: errors
    exclusive: true
  - {match: redis_rejected_connections_total, role: symptom, symptom: errors, exclusive: true}

  - {match: [redis_cpu_user_seconds_total, redis_cpu_sys_seconds_total], role: resource, part: cpu}
  - match: redis_memory_used_bytes
    type: gauge
    role: resource
    part: memory
    limit: redis_memory_max_bytes
  - {match: redis_evicted_keys_total, role: resource, part: memory}
  - match: redis_connected_clients
    type: gauge
    role: resource
    limit: [redis_max_clients, redis_config_maxclients]
  - {match: redis_net_output_bytes_total, role: resource, part: network}
  - {match: redis_keyspace_misses_total, role: other, worse: higher}
  - {match: [redis_blocked_clients, redis_loading_dump_file], type: gauge, role: other, worse: higher}
