apiVersion: 1
providers:
  - {name: Matchdeck, type: file, options: {path: /etc/grafana/dashboards}}
