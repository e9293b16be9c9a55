# windows_exporter's default collectors.
leave_out:
  - "windows_cpu_*"
  - "windows_cs_*"
  - "windows_logical_disk_*"
  - "windows_memory_*"
  - "windows_net_*"
  - "windows_os_*"
  - "windows_pagefile_*"
  - "windows_physical_disk_*"
  - "windows_service_*"
  - "windows_system_*"
  - "windows_textfile_*"
  - "windows_time_*"
defaults: {exporter: true, machine: true, role: resource}

metrics:
  - match: windows_cpu_time_total
    type: counter
    where: {mode: user|privileged}
    labels: mode
    combine: avg
    unit: ratio
    part: cpu
  - {match: windows_system_processor_queue_length, part: cpu}

  - match: windows_memory_physical_free_bytes
    as: windows_memory_free_ratio
    part: memory
    worse: lower
    limit: windows_memory_physical_total_bytes
  - match: windows_os_physical_memory_free_bytes
    as: windows_memory_free_ratio
    part: memory
    worse: lower
    limit: windows_cs_physical_memory_bytes

  - {match: windows_logical_disk_requests_queued, labels: volume, part: disk}
  - match: [windows_logical_disk_read_bytes_total, windows_logical_disk_write_bytes_total]
    type: counter
    labels: volume
    part: disk
  - match: windows_logical_disk_read_seconds_total
    as: windows_disk_read_latency_seconds
    type: counter
    labels: volume
    per: windows_logical_disk_reads_total
    part: disk
  - match: windows_logical_disk_write_seconds_total
    as: windows_disk_write_latency_seconds
    type: counter
    labels: volume
    per: windows_logical_disk_writes_total
    part: disk
  - match: windows_logical_disk_free_bytes
    as: windows_disk_free_ratio
    unless: {volume: "HarddiskVolume.*"}
    labels: volume
    part: disk
    worse: lower
    limit: windows_logical_disk_size_bytes

  - match:
      - windows_net_bytes_received_total
      - windows_net_bytes_sent_total
      - windows_net_packets_received_discarded_total
      - windows_net_packets_outbound_discarded_total
    type: counter
    part: network
  - match: [windows_system_boot_time_timestamp, windows_system_system_up_time]
    role: none
    event: restart
    when: dates
