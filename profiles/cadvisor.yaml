# cAdvisor, in a kubelet or beside Docker, and the kubelet's volumes.
leave_out:
  - "cadvisor_*"
  - "container_accelerator_*"
  - "container_blkio_*"
  - "container_cpu_*"
  - "container_file_descriptors"
  - "container_fs_*"
  - "container_health_state"
  - "container_hugetlb_*"
  - "container_last_seen"
  - "container_llc_*"
  - "container_memory_*"
  - "container_network_*"
  - "container_perf_*"
  - "container_pressure_*"
  - "container_processes"
  - "container_referenced_bytes"
  - "container_scrape_error"
  - "container_sockets"
  - "container_spec_*"
  - "container_tasks_state"
  - "container_threads*"
  - "container_ulimits_*"
  - "machine_cpu_*"
  - "machine_dimm_*"
  - "machine_memory_bytes"
  - "machine_node_*"
  - "machine_nvm_*"
  - "machine_scrape_error"
  - "machine_swap_bytes"
  - "machine_thread_*"
defaults:
  exporter: true
  component: [pod, container_label_com_docker_compose_service, name]
  replica: [pod, instance]
  host: [node, instance]
  role: resource

# A pod's own cgroup, which has no container's name, is the sum of those that have one.
metrics:
  - match: container_cpu_usage_seconds_total
    type: counter
    labels: container
    unless: {container: "POD|"}
    part: cpu
    limit: {match: kube_pod_container_resource_limits, where: {resource: cpu}}
  - match: container_cpu_cfs_throttled_periods_total
    as: container_cpu_throttled_ratio
    type: counter
    labels: container
    unless: {container: "POD|"}
    per: container_cpu_cfs_periods_total
    part: cpu
  # A container that has restarted is reported twice for a while.
  - match: container_memory_working_set_bytes
    labels: container
    unless: {container: "POD|"}
    combine: max
    part: memory
    limit:
      - container_spec_memory_limit_bytes
      - {match: kube_pod_container_resource_limits, where: {resource: memory}}
  - match: [container_fs_reads_bytes_total, container_fs_writes_bytes_total]
    type: counter
    unless: {container: "POD|"}
    part: disk
  - match:
      - container_network_receive_bytes_total
      - container_network_transmit_bytes_total
      - container_network_receive_packets_dropped_total
      - container_network_transmit_packets_dropped_total
    type: counter
    unless: {interface: "(cali|cilium|lxc|veth|cni|flannel|docker|br-|bond|en[ops]).*"} # a node's
    part: network
  - match: container_oom_events_total
    type: counter
    role: none
    event: oom_kill
    when: rises

  # Docker's containers have a name, and no pod.
  - {match: container_cpu_usage_seconds_total, type: counter, where: {pod: ""}, part: cpu}
  - match: container_cpu_cfs_throttled_periods_total
    as: container_cpu_throttled_ratio
    type: counter
    where: {pod: ""}
    per: container_cpu_cfs_periods_total
    part: cpu
  - match: container_memory_working_set_bytes
    where: {pod: ""}
    combine: max
    part: memory
    limit: container_spec_memory_limit_bytes
  - match: [container_fs_reads_bytes_total, container_fs_writes_bytes_total]
    type: counter
    where: {pod: ""}
    part: disk

  # What is used never reaches the capacity, of which some is reserved.
  - match: kubelet_volume_stats_available_bytes
    as: kubelet_volume_available_ratio
    component: persistentvolumeclaim
    replica: []
    host: []
    combine: max
    part: disk
    worse: lower
    limit: kubelet_volume_stats_capacity_bytes
  - match: kubelet_volume_stats_inodes_used
    component: persistentvolumeclaim
    replica: []
    host: []
    combine: max
    part: disk
    limit: kubelet_volume_stats_inodes
