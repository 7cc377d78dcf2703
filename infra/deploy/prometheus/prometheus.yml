global:
  scrape_interval: 15s
  evaluation_interval: 15s

# To be paged, add an `alerting` section that names your Alertmanager.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: matchdeck
    static_configs:
      - targets: ["api:8000", "worker:8000"]
