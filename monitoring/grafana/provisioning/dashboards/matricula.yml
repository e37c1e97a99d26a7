apiVersion: 1

providers:
  - name: Matricula
    type: file
    options:
      path: /var/lib/grafana/dashboards
