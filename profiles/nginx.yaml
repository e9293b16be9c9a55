# nginx-prometheus-exporter, which reads stub_status, and Kubernetes' ingress-nginx.
leave_out: ["nginx_connections_*", "nginx_ingress_controller_*"]

metrics:
  - {match: nginx_up, unit: ratio, role: symptom, symptom: errors, worse: lower, exclusive: true, exporter: true}
  - {match: nginx_http_requests_total, requests: server}
  - {match: [nginx_connections_active, nginx_connections_writing], role: other, worse: higher}

  # Here `service` is the backend's.
  - match: nginx_ingress_controller_request_duration_seconds
    requests: server
    component: [controller_pod, pod, job]
    replica: [controller_pod, pod, instance]
  - match: nginx_ingress_controller_response_duration_seconds
    where: {ingress: ".+"}
    requests: client
    component: [controller_pod, pod, job]
    replica: [controller_pod, pod, instance]
    peer: service
  - {match: nginx_ingress_controller_build_info}
