leave_out: "queue_*"
leave_out_of_exporters: ["runtime_*"]
defaults: {exporter: true}
metrics:
  - match: queue_wait_total
    as: queue_latency
    type: counter
    where: {state: done}
    unless: {queue: dead}
    combine: max
    labels: [queue]
    component: app
    replica: pod
    host: node
    role: symptom
    symptom: latency
    worse: higher
    unit: ms
    per: {match: queue_jobs_total, where: {state: done}, unless: {queue: dead}, combine: avg}
  - {match: queue_bytes, type: gauge, combine: sum, role: resource, part: memory, limit: 4096, machine: true, namespaced: true}
  - {match: queue_refusals, role: outbound, symptom: errors, caller: source, callee: target, exporter: false}
  - {match: queue_node_info, tells: nickname, host: name, address: instance}
  - {match: queue_volume_info, tells: owner, component: app, address: volume}
  - {match: queue_up, tells: reached, role: none}
  - {match: queue_switches, tells: kernel}
  - {match: queue_uptime, event: restart, when: falls}
  - {match: queue_revision, event: deploy, when: appears}
  - {match: queue_reloaded, event: config, when: dates}
  - {match: queue_backups, event: job, when: rises}
  - {match: queue_killed, event: oom_kill, when: restarts}
  - {match: queue_notes, event: other}
  - {match: queue_build, tells: version, labels: version}
  - {match: queue_pod_info, tells: host_network}
  - {match: queue_lock_seconds, role: symptom, exclusive: true}
  - {match: "queue_*_served_total", requests: server, fails: {state: lost}}
  - {match: queue_sent_total, requests: client, peer: broker, port: broker_port}
outcomes: [{labels: delivery, failed: lost|late}]
operations: [topic]
slices: [producer]
aliases: [queue, ":7000"]
clients: ["queue_client_*"]
