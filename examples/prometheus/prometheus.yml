# prometheus --config.file examples/prometheus/prometheus.yml
global: { scrape_interval: 30s, evaluation_interval: 30s }
rule_files: [alerts.yml]
scrape_configs:
  - job_name: cloakroom
    static_configs: [targets: ["127.0.0.1:8750"]]
    # If the node uses tokens, give Prometheus one with the `read` permission:
    # authorization: { credentials_file: /etc/prometheus/cloakroom-token }
