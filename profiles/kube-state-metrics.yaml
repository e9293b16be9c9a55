# kube-state-metrics. A deployment's rollout is seen in its pods' names.
leave_out: "kube_*"
defaults: {exporter: true, component: pod, replica: pod, combine: max}

metrics:
  - {match: kube_pod_info, host: node}
  - {match: kube_pod_info, where: {host_network: "true"}, tells: host_network}
  - {match: kube_node_info, machine: true, tells: nickname, host: node, address: internal_ip}
  - match: kube_pod_spec_volumes_persistentvolumeclaims_info
    tells: owner
    address: persistentvolumeclaim

  - match: kube_pod_container_status_restarts_total
    type: counter
    labels: container
    event: restart
    when: rises
  - match: kube_pod_container_status_last_terminated_reason
    where: {reason: OOMKilled}
    event: oom_kill
    when: appears
  - match: kube_pod_container_status_last_terminated_reason
    where: {reason: OOMKilled}
    labels: container
    event: oom_kill
    when: restarts
  - match: kube_statefulset_status_update_revision
    component: statefulset
    replica: []
    labels: revision
    event: deploy
    when: appears
  - match: kube_daemonset_metadata_generation
    component: daemonset
    replica: []
    event: deploy
    when: rises

  - {match: kube_pod_container_status_waiting, role: symptom, symptom: errors}
  - match: kube_deployment_status_replicas_available
    as: kube_deployment_available_ratio
    component: deployment
    replica: []
    per: kube_deployment_spec_replicas
    role: other
    worse: lower
  - match: kube_node_status_condition
    where: {condition: Ready, status: "true"}
    as: kube_node_ready
    component: node
    replica: []
    machine: true
    role: other
    worse: lower
