global:
  scrape_interval: 2s

scrape_configs:
  - job_name: matricula
    static_configs:
      - targets: ['app:3000'] # the service of the Compose profile "app"
