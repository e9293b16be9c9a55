# Prometheus and its neighbours, and what no exporter's series are evidence of.
leave_out:
  # Facts in labels, and points in time.
  - "*_info"
  - "*_created"
  - "*_timestamp"
  - "*_timestamp_seconds"
  - "*_start_time_seconds"
  - "*_uptime_seconds"
  # The monitoring's own series.
  - "ALERTS*"
  - "scrape_*"
  - "prometheus_*"
  - "promhttp_*"
  - "net_conntrack_*"
  - "alertmanager_*"
  - "*_exporter_*"
  - "otelcol_*"
  - "grafana_*"
  - "thanos_*"
  - "cortex_*"
  - "loki_*"
  - "promtail_*"
  - "vm_*"
  - "vmagent_*"
  - "vmalert_*"
  - "culprit_*"
  # Probes, and the recording rules of Sloth and Pyrra, say again what an SLO says.
  - "probe_*"
  - "slo:*"
  - "sloth_*"
  - "pyrra_*"
  - "*:burnrate*"
  - "*:increase?w"
  - "*:increase*d"
leave_out_of_exporters: ["process_*", "go_*"]

metrics:
  - {match: up, tells: reached}
  - match: [prometheus_build_info, alertmanager_build_info, grafana_build_info, vm_app_version]
    exporter: true
  - {match: "*_exporter_build_info"}
  - match: ["*build_info", app_info, app_version_info, application_info, service_info]
    tells: version
    labels: [version, app_version, service_version, revision, commit, git_commit]
