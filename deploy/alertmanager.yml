# A complete Alertmanager configuration. Replace the receivers with your own.
route:
  receiver: tickets
  # Never by instance or topic: a dead broker is one incident, and a new outage
  # does not wait behind a standing risk.
  group_by: [cluster, class]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - matchers: [alertname = KafkaLookoutHeartbeat]
      receiver: heartbeat
      group_wait: 0s
      group_interval: 10s
      repeat_interval: 1m
    - matchers: [severity = critical]
      receiver: pager
      group_wait: 3s
      # A new outage waits this long if its group exists, even if only for a silenced alert.
      group_interval: 5s
      repeat_interval: 4h
      # A team is paged for its own consumers. An outage stays one page, whatever its owner label says.
      routes:
        - matchers: [class = consumer]
          group_by: [cluster, class, owner]
          routes:
            # Copy this route, and the one below, for each owner in the policy file.
            - matchers: [owner = payments]
              receiver: payments
    - matchers: [class = consumer]
      group_by: [cluster, class, owner]
      routes:
        - matchers: [owner = payments]
          receiver: payments-tickets

# Only warnings are inhibited. A silenced alert still inhibits, so an old
# outage could otherwise swallow the page for a new one. No outage inhibits
# the consumers' warnings: it may be old news from one blind daemon of two,
# and the rules already leave out the groups that it halts.
inhibit_rules:
  - source_matchers: [alertname = KafkaBrokerDown]
    target_matchers: [severity = warning, alertname =~ "KafkaLeadersSkewed|KafkaRackRisk|KafkaISRFlapping"]
    equal: [cluster]
  - source_matchers: [alertname = KafkaConsumerStalled]
    target_matchers: [severity = warning, alertname = KafkaConsumerLagging]
    equal: [cluster, consumergroup, topic]

receivers:
  - name: pager
    webhook_configs:
      - url: http://127.0.0.1:5001/pager
  - name: tickets
    webhook_configs:
      - url: http://127.0.0.1:5001/tickets
  - name: payments
    webhook_configs:
      - url: http://127.0.0.1:5001/payments
  - name: payments-tickets
    webhook_configs:
      - url: http://127.0.0.1:5001/payments-tickets
  - name: heartbeat
    webhook_configs:
      - url: http://127.0.0.1:5001/heartbeat
        send_resolved: false
