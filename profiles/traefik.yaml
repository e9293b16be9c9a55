# Traefik. Its label `service` is the backend's.
leave_out: "traefik_*"
defaults: {component: [pod, job], replica: [pod, instance]}

metrics:
  - match: traefik_entrypoint_request_duration_seconds
    unless: {entrypoint: metrics|traefik}
    requests: server
  - {match: traefik_service_request_duration_seconds, requests: client, peer: service}
