# A complete Prometheus configuration for one kafka-lookout.
# The page within 60 seconds depends on these intervals and on Alertmanager's group_wait.
global:
  scrape_interval: 10s
  evaluation_interval: 15s

rule_files:
  - ../alerts/rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [localhost:9093]

scrape_configs:
  - job_name: kafka-lookout # KafkaLookoutDown looks for this name.
    static_configs:
      - targets: [localhost:9308]
        labels: {cluster: main}
