# promtool test rules alerts/rules_test.yml
# `go test ./alerts` runs the same cases through the daemon's evaluator.
rule_files: [rules.yml]
evaluation_interval: 15s

tests:
  - name: KafkaUnreachable fires after 30 s
    interval: 30s
    input_series:
      - {series: 'kafka_up{cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaUnreachable", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage"}', value: 1}

  - name: KafkaUnreachable is quiet for one failed poll
    interval: 30s
    input_series:
      - {series: 'kafka_up{cluster="c"}', values: 1 0 1x10}
    alert_rule_test:
      - {alertname: KafkaUnreachable, eval_time: 45s}
      - {alertname: KafkaUnreachable, eval_time: 1m}
      - {alertname: KafkaUnreachable, eval_time: 2m}

  - name: KafkaCoordinatorUnavailable fires under min ISR
    interval: 30s
    input_series:
      - {series: 'kafka_topic_under_min_isr_partitions{topic="__transaction_state",cluster="c"}', values: 3x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaCoordinatorUnavailable", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",topic="__transaction_state"}', value: 1}

  - name: KafkaCoordinatorUnavailable fires on after the monitor goes blind
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="__consumer_offsets",cluster="c"}', values: 50x2 stale}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaCoordinatorUnavailable", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",topic="__consumer_offsets"}', value: 1}

  - name: KafkaCoordinatorUnavailable is quiet for another topic
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="t",cluster="c"}', values: 1x120}
      - {series: 'kafka_topic_offline_partitions{topic="__consumer_offsets",cluster="c"}', values: 0x120}
    alert_rule_test:
      - {alertname: KafkaCoordinatorUnavailable, eval_time: 5m}

  - name: KafkaCoordinatorUnavailable fires and names the groups
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="__consumer_offsets",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_up{broker="1",cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_coordinator_available{consumergroup="billing",cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_coordinator_available{consumergroup="fine",cluster="c"}', values: 1x120}
      - {series: 'kafka_lookout_unseen_offsets_partitions{cluster="c"}', values: 0x120}
    alert_rule_test:
      - alertname: KafkaCoordinatorUnavailable
        eval_time: 30s
        exp_alerts:
          - exp_labels: {cluster: c, severity: critical, class: outage, topic: __consumer_offsets}
            exp_annotations:
              summary: Coordinators on __consumer_offsets cannot serve
              description: '50 partitions of __consumer_offsets are offline or under min ISR. Broker 1 is down. 1 group is halted: "billing".'
              runbook_url: http://localhost:9308/runbooks/KafkaCoordinatorUnavailable

  - name: KafkaCoordinatorUnavailable fires for one partition and two groups
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="__consumer_offsets",cluster="c"}', values: 1x120}
      - {series: 'kafka_consumergroup_coordinator_available{consumergroup="billing",cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_coordinator_available{consumergroup="batch",cluster="c"}', values: 0x120}
      - {series: 'kafka_lookout_unseen_offsets_partitions{cluster="c"}', values: 0x120}
    alert_rule_test:
      - alertname: KafkaCoordinatorUnavailable
        eval_time: 30s
        exp_alerts:
          - exp_labels: {cluster: c, severity: critical, class: outage, topic: __consumer_offsets}
            exp_annotations:
              summary: Coordinators on __consumer_offsets cannot serve
              description: '1 partition of __consumer_offsets is offline or under min ISR. 2 groups are halted: "batch", "billing".'
              runbook_url: http://localhost:9308/runbooks/KafkaCoordinatorUnavailable

  - name: KafkaCoordinatorUnavailable fires and says that the groups are unknown
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="__consumer_offsets",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_up{broker="1",cluster="c"}', values: 0x120}
      - {series: 'kafka_lookout_unseen_offsets_partitions{cluster="c"}', values: 50x120}
    alert_rule_test:
      - alertname: KafkaCoordinatorUnavailable
        eval_time: 30s
        exp_alerts:
          - exp_labels: {cluster: c, severity: critical, class: outage, topic: __consumer_offsets}
            exp_annotations:
              summary: Coordinators on __consumer_offsets cannot serve
              description: '50 partitions of __consumer_offsets are offline or under min ISR. Broker 1 is down. The groups halted before the monitor could list them are unknown.'
              runbook_url: http://localhost:9308/runbooks/KafkaCoordinatorUnavailable

  - name: KafkaCoordinatorUnavailable fires on with the names of the groups
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="__consumer_offsets"}', values: 1x4 0x20}
      - {series: 'kafka_consumergroup_coordinator_available{consumergroup="g"}', values: 0x4 1x20}
      - {series: 'kafka_lookout_unseen_offsets_partitions', values: 0x120}
    alert_rule_test:
      - alertname: KafkaCoordinatorUnavailable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {topic: __consumer_offsets, severity: critical, class: outage}
            exp_annotations:
              summary: Coordinators on __consumer_offsets cannot serve
              description: '1 partition of __consumer_offsets is offline or under min ISR. 1 group is halted: "g".'
              runbook_url: http://localhost:9308/runbooks/KafkaCoordinatorUnavailable

  - name: KafkaPartitionsOffline fires
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="t",cluster="c"}', values: 2x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaPartitionsOffline", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",topic="t"}', value: 1}

  - name: KafkaPartitionsOffline fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="a"}', values: 1x120}
      - {series: 'kafka_topic_offline_partitions{topic="b"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaPartitionsOffline
        eval_time: 30s
        exp_alerts:
          - exp_labels: {topic: a, severity: critical, class: outage}
            exp_annotations:
              summary: Partitions have no leader
              description: '1 partition of a has no leader. It can be neither read nor written.'
              runbook_url: http://localhost:9308/runbooks/KafkaPartitionsOffline
          - exp_labels: {topic: b, severity: critical, class: outage}
            exp_annotations:
              summary: Partitions have no leader
              description: '2 partitions of b have no leader. They can be neither read nor written.'
              runbook_url: http://localhost:9308/runbooks/KafkaPartitionsOffline

  - name: KafkaPartitionsOffline is quiet during an election
    interval: 15s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="t",cluster="c"}', values: 0 2 0x10}
    alert_rule_test:
      - {alertname: KafkaPartitionsOffline, eval_time: 30s}
      - {alertname: KafkaPartitionsOffline, eval_time: 1m}
      - {alertname: KafkaPartitionsOffline, eval_time: 2m}

  - name: KafkaUnderMinISR fires
    interval: 30s
    input_series:
      - {series: 'kafka_topic_unwritable_partitions{topic="t",cluster="c"}', values: 1x120}
      - {series: 'kafka_topic_offline_partitions{topic="t",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaUnderMinISR", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",topic="t"}', value: 1}

  - name: KafkaUnderMinISR fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_topic_unwritable_partitions{topic="a"}', values: 1x120}
      - {series: 'kafka_topic_unwritable_partitions{topic="b"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaUnderMinISR
        eval_time: 30s
        exp_alerts:
          - exp_labels: {topic: a, severity: critical, class: outage}
            exp_annotations:
              summary: Partitions refuse acks=all writes
              description: '1 partition of a has fewer in-sync replicas than min.insync.replicas.'
              runbook_url: http://localhost:9308/runbooks/KafkaUnderMinISR
          - exp_labels: {topic: b, severity: critical, class: outage}
            exp_annotations:
              summary: Partitions refuse acks=all writes
              description: '2 partitions of b have fewer in-sync replicas than min.insync.replicas.'
              runbook_url: http://localhost:9308/runbooks/KafkaUnderMinISR

  - name: KafkaUnderMinISR is quiet where the partitions are offline
    interval: 30s
    input_series:
      - {series: 'kafka_topic_under_min_isr_partitions{topic="t",cluster="c"}', values: 2x120}
      - {series: 'kafka_topic_offline_partitions{topic="t",cluster="c"}', values: 2x120}
    alert_rule_test:
      - {alertname: KafkaUnderMinISR, eval_time: 5m}

  - name: KafkaBrokerDown fires without a break from unreachable to fenced
    interval: 30s
    input_series:
      - {series: 'kafka_broker_up{broker="1",cluster="c"}', values: 1x4 0x60}
      - {series: 'kafka_broker_unresponsive{broker="1",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 5x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaBrokerDown", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",broker="1"}', value: 1}

  - name: KafkaBrokerDown is quiet for a restart, or a broker without replicas
    interval: 30s
    input_series:
      - {series: 'kafka_broker_up{broker="1",cluster="c"}', values: 0x16 1x60}
      - {series: 'kafka_broker_unresponsive{broker="2",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 0x120}
    alert_rule_test:
      - {alertname: KafkaBrokerDown, eval_time: 8m}
      - {alertname: KafkaBrokerDown, eval_time: 11m}

  - name: KafkaISRShrunk fires after 10 min
    interval: 30s
    input_series:
      - {series: 'kafka_broker_out_of_sync_replicas{broker="1",cluster="c"}', values: 4x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaISRShrunk", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="outage",broker="1"}', value: 1}

  - name: KafkaISRShrunk fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_broker_out_of_sync_replicas{broker="a"}', values: 1x120}
      - {series: 'kafka_broker_out_of_sync_replicas{broker="b"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaISRShrunk
        eval_time: 10m
        exp_alerts:
          - exp_labels: {broker: a, severity: warning, class: outage}
            exp_annotations:
              summary: Replicas on broker a stay out of sync
              description: '1 replica on broker a is outside its ISR.'
              runbook_url: http://localhost:9308/runbooks/KafkaISRShrunk
          - exp_labels: {broker: b, severity: warning, class: outage}
            exp_annotations:
              summary: Replicas on broker b stay out of sync
              description: '2 replicas on broker b are outside their ISR.'
              runbook_url: http://localhost:9308/runbooks/KafkaISRShrunk

  - name: KafkaISRShrunk is quiet for a restart
    interval: 30s
    input_series:
      - {series: 'kafka_broker_out_of_sync_replicas{broker="1",cluster="c"}', values: 4x16 0x60}
    alert_rule_test:
      - {alertname: KafkaISRShrunk, eval_time: 8m}
      - {alertname: KafkaISRShrunk, eval_time: 11m}

  - name: KafkaISRFlapping fires at three episodes
    interval: 30s
    input_series:
      - {series: 'kafka_broker_isr_recent_episodes{broker="1",cluster="c"}', values: 3x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaISRFlapping", alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",broker="1"}', value: 1}

  - name: KafkaISRFlapping is quiet at two
    interval: 30s
    input_series:
      - {series: 'kafka_broker_isr_recent_episodes{broker="1",cluster="c"}', values: 2x120}
    alert_rule_test:
      - {alertname: KafkaISRFlapping, eval_time: 30m}

  - name: KafkaInternalTopicLowReplication fires as critical at one replica
    interval: 30s
    input_series:
      - {series: 'kafka_topic_replication_factor{topic="__consumer_offsets",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaInternalTopicLowReplication", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="risk",topic="__consumer_offsets"}', value: 1}

  - name: KafkaInternalTopicLowReplication fires as a warning at two of three
    interval: 30s
    input_series:
      - {series: 'kafka_topic_replication_factor{topic="__consumer_offsets",cluster="c"}', values: 2x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="3",cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaInternalTopicLowReplication", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",topic="__consumer_offsets"}', value: 1}

  - name: KafkaInternalTopicLowReplication is quiet on one broker
    interval: 30s
    input_series:
      - {series: 'kafka_topic_replication_factor{topic="__consumer_offsets",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaInternalTopicLowReplication, eval_time: 30m}

  - name: KafkaInternalTopicLowReplication is quiet at two of two, and for other topics
    interval: 30s
    input_series:
      - {series: 'kafka_topic_replication_factor{topic="__consumer_offsets",cluster="c"}', values: 2x120}
      - {series: 'kafka_topic_replication_factor{topic="t",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 1x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaInternalTopicLowReplication, eval_time: 30m}

  - name: KafkaInternalTopicConcentrated fires for leaders
    interval: 30s
    input_series:
      - {series: 'kafka_internal_topic_leader_partitions{topic="__consumer_offsets",broker="1",cluster="c"}', values: 27x120}
      - {series: 'kafka_internal_topic_sole_replica_partitions{topic="__consumer_offsets",broker="1",cluster="c"}', values: 0x120}
      - {series: 'kafka_topic_partitions{topic="__consumer_offsets",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="3",cluster="c"}', values: 50x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaInternalTopicConcentrated", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",topic="__consumer_offsets",broker="1"}', value: 1}

  - name: KafkaInternalTopicConcentrated fires for sole replicas
    interval: 30s
    input_series:
      - {series: 'kafka_internal_topic_leader_partitions{topic="__consumer_offsets",broker="1",cluster="c"}', values: 0x120}
      - {series: 'kafka_internal_topic_sole_replica_partitions{topic="__consumer_offsets",broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_topic_partitions{topic="__consumer_offsets",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 50x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaInternalTopicConcentrated", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",topic="__consumer_offsets",broker="1"}', value: 1}

  - name: KafkaInternalTopicConcentrated is quiet at the limit
    interval: 30s
    input_series:
      - {series: 'kafka_internal_topic_leader_partitions{topic="__consumer_offsets",broker="1",cluster="c"}', values: 26x120}
      - {series: 'kafka_internal_topic_sole_replica_partitions{topic="__consumer_offsets",broker="1",cluster="c"}', values: 26x120}
      - {series: 'kafka_topic_partitions{topic="__consumer_offsets",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="3",cluster="c"}', values: 50x120}
    alert_rule_test:
      - {alertname: KafkaInternalTopicConcentrated, eval_time: 30m}

  - name: KafkaInternalTopicConcentrated is quiet on one broker
    interval: 30s
    input_series:
      - {series: 'kafka_internal_topic_leader_partitions{topic="__consumer_offsets",broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_internal_topic_sole_replica_partitions{topic="__consumer_offsets",broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_topic_partitions{topic="__consumer_offsets",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 50x120}
    alert_rule_test:
      - {alertname: KafkaInternalTopicConcentrated, eval_time: 30m}

  - name: KafkaLeadersSkewed fires after 30 min
    interval: 30s
    input_series:
      - {series: 'kafka_broker_leader_partitions{broker="1",cluster="c"}', values: 200x120}
      - {series: 'kafka_broker_leader_partitions{broker="2",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_leader_partitions{broker="3",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="3",cluster="c"}', values: 50x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLeadersSkewed", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",broker="1"}', value: 1}

  - name: KafkaLeadersSkewed is quiet for a few partitions
    interval: 30s
    input_series:
      - {series: 'kafka_broker_leader_partitions{broker="1",cluster="c"}', values: 6x120}
      - {series: 'kafka_broker_leader_partitions{broker="2",cluster="c"}', values: 0x120}
      - {series: 'kafka_broker_leader_partitions{broker="3",cluster="c"}', values: 0x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="3",cluster="c"}', values: 50x120}
    alert_rule_test:
      - {alertname: KafkaLeadersSkewed, eval_time: 40m}

  - name: KafkaLeadersSkewed is quiet for a mild skew
    interval: 30s
    input_series:
      - {series: 'kafka_broker_leader_partitions{broker="1",cluster="c"}', values: 140x120}
      - {series: 'kafka_broker_leader_partitions{broker="2",cluster="c"}', values: 80x120}
      - {series: 'kafka_broker_leader_partitions{broker="3",cluster="c"}', values: 80x120}
      - {series: 'kafka_broker_replicas{broker="1",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="2",cluster="c"}', values: 50x120}
      - {series: 'kafka_broker_replicas{broker="3",cluster="c"}', values: 50x120}
    alert_rule_test:
      - {alertname: KafkaLeadersSkewed, eval_time: 40m}

  - name: KafkaNoWriteHeadroom fires at two of two
    interval: 30s
    input_series:
      - {series: 'kafka_topic_min_insync_replicas{topic="t",cluster="c"}', values: 2x120}
      - {series: 'kafka_topic_replication_factor{topic="t",cluster="c"}', values: 2x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaNoWriteHeadroom", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",topic="t"}', value: 1}

  - name: KafkaNoWriteHeadroom is quiet at two of three, and at one of one
    interval: 30s
    input_series:
      - {series: 'kafka_topic_min_insync_replicas{topic="t",cluster="c"}', values: 2x120}
      - {series: 'kafka_topic_replication_factor{topic="t",cluster="c"}', values: 3x120}
      - {series: 'kafka_topic_min_insync_replicas{topic="__consumer_offsets",cluster="c"}', values: 1x120}
      - {series: 'kafka_topic_replication_factor{topic="__consumer_offsets",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaNoWriteHeadroom, eval_time: 30m}

  - name: KafkaUncleanElectionEnabled fires with replicas
    interval: 30s
    input_series:
      - {series: 'kafka_topic_unclean_leader_election_enabled{topic="t",cluster="c"}', values: 1x120}
      - {series: 'kafka_topic_replication_factor{topic="t",cluster="c"}', values: 3x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaUncleanElectionEnabled", alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",topic="t"}', value: 1}

  - name: KafkaUncleanElectionEnabled is quiet with one replica
    interval: 30s
    input_series:
      - {series: 'kafka_topic_unclean_leader_election_enabled{topic="t",cluster="c"}', values: 1x120}
      - {series: 'kafka_topic_replication_factor{topic="t",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaUncleanElectionEnabled, eval_time: 30m}

  - name: KafkaRackRisk fires for the rack that matters
    interval: 30s
    input_series:
      - {series: 'kafka_broker_rack_info{broker="1",rack="a",cluster="c"}', values: 1x120}
      - {series: 'kafka_rack_loss_offline_partitions{rack="a",cluster="c"}', values: 0x120}
      - {series: 'kafka_rack_loss_unwritable_partitions{rack="a",cluster="c"}', values: 4x120}
      - {series: 'kafka_broker_rack_info{broker="2",rack="b",cluster="c"}', values: 1x120}
      - {series: 'kafka_rack_loss_offline_partitions{rack="b",cluster="c"}', values: 0x120}
      - {series: 'kafka_rack_loss_unwritable_partitions{rack="b",cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaRackRisk", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",rack="a"}', value: 1}

  - name: KafkaRackRisk fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_broker_rack_info{broker="1",rack="a"}', values: 1x120}
      - {series: 'kafka_rack_loss_offline_partitions{rack="a"}', values: 1x120}
      - {series: 'kafka_broker_rack_info{broker="2",rack="b"}', values: 1x120}
      - {series: 'kafka_rack_loss_offline_partitions{rack="b"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaRackRisk
        eval_time: 30m
        exp_alerts:
          - exp_labels: {rack: a, severity: warning, class: risk}
            exp_annotations:
              summary: The cluster would not survive the loss of a rack
              description: 'Losing rack "a" would leave 1 partition offline or refusing acks=all.'
              runbook_url: http://localhost:9308/runbooks/KafkaRackRisk
          - exp_labels: {rack: b, severity: warning, class: risk}
            exp_annotations:
              summary: The cluster would not survive the loss of a rack
              description: 'Losing rack "b" would leave 2 partitions offline or refusing acks=all.'
              runbook_url: http://localhost:9308/runbooks/KafkaRackRisk

  - name: KafkaRackRisk is quiet with one rack
    interval: 30s
    input_series:
      - {series: 'kafka_broker_rack_info{broker="1",rack="a",cluster="c"}', values: 1x120}
      - {series: 'kafka_rack_loss_offline_partitions{rack="a",cluster="c"}', values: 9x120}
      - {series: 'kafka_rack_loss_unwritable_partitions{rack="a",cluster="c"}', values: 0x120}
    alert_rule_test:
      - {alertname: KafkaRackRisk, eval_time: 40m}

  - name: KafkaLookoutDown fires when no replica is up
    interval: 30s
    input_series:
      - {series: 'up{job="kafka-lookout",instance="a",cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutDown", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="monitor",job="kafka-lookout",instance="a"}', value: 1}

  - name: KafkaLookoutDown fires when the target is absent
    interval: 30s
    input_series:
      - {series: 'up{job="other",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutDown", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - {labels: '{job="kafka-lookout",severity="critical",class="monitor"}', value: 1}

  - name: KafkaLookoutDown is quiet while one replica is up
    interval: 30s
    input_series:
      - {series: 'up{job="kafka-lookout",instance="a",cluster="c"}', values: 0x120}
      - {series: 'up{job="kafka-lookout",instance="b",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaLookoutDown, eval_time: 9m}

  - name: KafkaLookoutBlind fires for a failing source
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_poll_success{source="configs",cluster="c"}', values: 0x120}
      - {series: 'kafka_up{cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutBlind", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="monitor",source="configs"}', value: 1}

  - name: KafkaLookoutBlind fires for hidden internal topics
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_internal_topics_hidden{cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutBlind", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="monitor",source="internal_topics"}', value: 1}

  - name: KafkaLookoutBlind fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_unknown_waits{cluster="a"}', values: 1x120}
      - {series: 'kafka_lookout_unknown_waits{cluster="b"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaLookoutBlind
        eval_time: 30m
        exp_alerts:
          - exp_labels: {cluster: a, severity: warning, class: monitor, source: lag_seconds}
            exp_annotations:
              summary: The monitor cannot measure some lag in seconds
              description: 'Lag in seconds is unknown for 1 group-topic pair, so it raises no lag or data-loss alert.'
              runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind
          - exp_labels: {cluster: b, severity: warning, class: monitor, source: lag_seconds}
            exp_annotations:
              summary: The monitor cannot measure some lag in seconds
              description: 'Lag in seconds is unknown for 2 group-topic pairs, so they raise no lag or data-loss alert.'
              runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

  - name: KafkaLookoutBlind is quiet when Kafka is unreachable
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_poll_success{source="configs",cluster="c"}', values: 0x120}
      - {series: 'kafka_up{cluster="c"}', values: 0x120}
    alert_rule_test:
      - {alertname: KafkaLookoutBlind, eval_time: 10m}

  - name: KafkaLookoutBlind fires for a disabled probe
    interval: 30s
    input_series:
      - {series: 'kafka_probe_running{cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutBlind", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="monitor",source="probe"}', value: 1}

  - name: KafkaLookoutBlind fires for unknown lag in seconds
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_unknown_waits{cluster="c"}', values: 5x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutBlind", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="monitor",source="lag_seconds"}', value: 1}

  - name: KafkaLookoutBlind fires once for all unverified backlogs
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_unverified_partitions{consumergroup="g",topic="t",cluster="c"}', values: 2x120}
      - {series: 'kafka_consumergroup_unverified_partitions{consumergroup="a\"b\\c\nd",topic="u",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaLookoutBlind, eval_time: 29m45s}
      - alertname: KafkaLookoutBlind
        eval_time: 30m
        exp_alerts:
          - exp_labels: {cluster: c, class: monitor, source: backlogs, severity: warning}
            exp_annotations:
              summary: The monitor cannot tell whether some groups are stuck
              description: '2 short backlogs stand still, and may hold records or only transaction markers: "a\"b\\c\nd" on u, "g" on t. Grant the monitor the Read ACL on the topics, so that it can look.'
              runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

  - name: KafkaLookoutBlind fires for one unverified backlog
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_unverified_partitions{consumergroup="g",topic="t",cluster="c"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaLookoutBlind
        eval_time: 30m
        exp_alerts:
          - exp_labels: {cluster: c, class: monitor, source: backlogs, severity: warning}
            exp_annotations:
              summary: The monitor cannot tell whether some groups are stuck
              description: '1 short backlog stands still, and may hold records or only transaction markers: "g" on t. Grant the monitor the Read ACL on the topics, so that it can look.'
              runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

  - name: KafkaLookoutBlind is quiet for an unverified backlog that is read
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_unverified_partitions{consumergroup="g",topic="t",cluster="c"}', values: 1x40 stale}
    alert_rule_test:
      - {alertname: KafkaLookoutBlind, eval_time: 20m}
      - {alertname: KafkaLookoutBlind, eval_time: 31m}

  - name: KafkaLookoutBlind fires once for all groups that may hang before a first commit
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_unknown_start_partitions{consumergroup="g",topic="t",cluster="c"}', values: 2x120}
      - {series: 'kafka_consumergroup_unknown_start_partitions{consumergroup="a",topic="u",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaLookoutBlind, eval_time: 29m45s}
      - alertname: KafkaLookoutBlind
        eval_time: 30m
        exp_alerts:
          - exp_labels: {cluster: c, class: monitor, source: first_commits, severity: warning}
            exp_annotations:
              summary: The monitor cannot tell whether some groups hang before their first commit
              description: 'Members hold partitions that have records and no commit. They either began after those records, or hang on one: "a" on u, "g" on t.'
              runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

  - name: KafkaLookoutBlind is quiet for a new group that soon commits
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_unknown_start_partitions{consumergroup="g",topic="t",cluster="c"}', values: 1x40 stale}
    alert_rule_test:
      - {alertname: KafkaLookoutBlind, eval_time: 31m}

  - name: KafkaUnreachable is quiet while another daemon sees the cluster
    interval: 15s
    input_series:
      - {series: 'kafka_up{cluster="c",instance="a"}', values: 0x120}
      - {series: 'kafka_up{cluster="c",instance="b"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaUnreachable, eval_time: 5m}

  - name: KafkaLookoutBlind fires for a daemon that is cut off while another is not
    interval: 15s
    input_series:
      - {series: 'kafka_up{cluster="c",instance="a"}', values: 0x120}
      - {series: 'kafka_up{cluster="c",instance="b"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutBlind", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{cluster="c",instance="a",source="cluster",severity="warning",class="monitor"}', value: 1}

  - name: KafkaUnreachable fires for one of two clusters that have no label
    interval: 15s
    input_series:
      - {series: 'kafka_up{instance="a"}', values: 0x120}
      - {series: 'kafka_up{instance="b"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaUnreachable", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{instance="a",severity="critical",class="outage"}', value: 1}

  - name: KafkaPartitionsOffline fires only for the daemon that is not cut off
    interval: 15s
    input_series:
      - {series: 'kafka_up{cluster="c",instance="a"}', values: 0x120}
      - {series: 'kafka_up{cluster="c",instance="b"}', values: 1x120}
      - {series: 'kafka_topic_offline_partitions{topic="t",cluster="c",instance="a"}', values: 1x120}
      - {series: 'kafka_topic_offline_partitions{topic="t",cluster="c",instance="b"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaPartitionsOffline", alertstate="firing"})
        eval_time: 15s
        exp_samples:
          - {labels: '{cluster="c",instance="b",topic="t",severity="critical",class="outage"}', value: 1}

  - name: KafkaPartitionsOffline fires for a blind daemon that is alone
    interval: 15s
    input_series:
      - {series: 'kafka_up{cluster="c",instance="a"}', values: 0x120}
      - {series: 'kafka_topic_offline_partitions{topic="t",cluster="c",instance="a"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaPartitionsOffline", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{cluster="c",instance="a",topic="t",severity="critical",class="outage"}', value: 1}

  - name: KafkaConsumerStalled fires on through a gap of three minutes and a restart
    interval: 15s
    input_series:
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="g",topic="t"}', values: 1x44 stale _x11 0x4 1x40}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaConsumerStalled", alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - {labels: '{consumergroup="g",topic="t",severity="warning",class="consumer"}', value: 1}

  - name: KafkaOutageRecurring fires at the third outage
    interval: 15s
    input_series:
      - {series: 'kafka_topic_recent_outages{topic="t"}', values: 1 2 3x10}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaOutageRecurring", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{topic="t",severity="critical",class="outage"}', value: 1}

  - name: KafkaOutageRecurring fires for a cluster that no daemon keeps in reach
    interval: 15s
    input_series:
      - {series: 'kafka_lookout_recent_disconnections{cluster="flapping",instance="a"}', values: 3x10}
      - {series: 'kafka_lookout_recent_disconnections{cluster="steady",instance="b"}', values: 3x10}
      - {series: 'kafka_lookout_recent_disconnections{cluster="steady",instance="c"}', values: 0x10}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaOutageRecurring", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="flapping",instance="a",severity="critical",class="outage",scope="cluster"}', value: 1}

  - name: KafkaOutageRecurring is quiet for two
    interval: 15s
    input_series:
      - {series: 'kafka_topic_recent_outages{topic="t"}', values: 2x60}
    alert_rule_test:
      - {alertname: KafkaOutageRecurring, eval_time: 10m}

  - name: KafkaRackRisk fires on held values
    interval: 15s
    input_series:
      - {series: 'kafka_rack_loss_unwritable_partitions{rack="a"}', values: 4x240}
      - {series: 'kafka_broker_rack_info{broker="1",rack="a"}', values: 1x240}
      - {series: 'kafka_broker_rack_info{broker="2",rack="b"}', values: 1x240}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaRackRisk", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{rack="a",severity="warning",class="risk"}', value: 1}

  - name: KafkaLookoutDown fires for one of two clusters that have no label
    interval: 15s
    input_series:
      - {series: 'up{job="kafka-lookout",instance="a"}', values: 0x120}
      - {series: 'up{job="kafka-lookout",instance="b"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutDown", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - {labels: '{job="kafka-lookout",instance="a",severity="critical",class="monitor"}', value: 1}

  - name: KafkaLookoutDown fires as a warning for one of two daemons
    interval: 15s
    input_series:
      - {series: 'up{job="kafka-lookout",instance="a",cluster="c"}', values: 0x120}
      - {series: 'up{job="kafka-lookout",instance="b",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutDown", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{job="kafka-lookout",instance="a",cluster="c",severity="warning",class="monitor"}', value: 1}

  - name: KafkaLookoutAlertingFailing fires for each step
    interval: 15s
    input_series:
      - {series: 'kafka_lookout_rule_evaluation_success', values: 0x120}
      - {series: 'kafka_lookout_rule_evaluation_timestamp_seconds', values: 0x120}
      - {series: 'kafka_lookout_alertmanager_push_success{alertmanager="a"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutAlertingFailing", alertstate="firing"})
        eval_time: 8m
        exp_samples:
          - {labels: '{step="rules",severity="warning",class="monitor"}', value: 1}
          - {labels: '{step="evaluation",severity="warning",class="monitor"}', value: 1}
          - {labels: '{step="push",alertmanager="a",severity="warning",class="monitor"}', value: 1}

  - name: KafkaLookoutAlertingFailing is quiet for a restart of Alertmanager
    interval: 15s
    input_series:
      - {series: 'kafka_lookout_rule_evaluation_success', values: 1x120}
      - {series: 'kafka_lookout_rule_evaluation_timestamp_seconds', values: 0+15x120}
      - {series: 'kafka_lookout_alertmanager_push_success{alertmanager="a"}', values: 0x8 1x120}
    alert_rule_test:
      - {alertname: KafkaLookoutAlertingFailing, eval_time: 2m}
      - {alertname: KafkaLookoutAlertingFailing, eval_time: 8m}

  - name: KafkaProbeDeliveryFailing fires after 30 s
    interval: 30s
    input_series:
      - {series: 'kafka_probe_delivery_success{broker="1",cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaProbeDeliveryFailing", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",broker="1"}', value: 1}

  - name: KafkaProbeDeliveryFailing is quiet for one failure
    interval: 30s
    input_series:
      - {series: 'kafka_probe_delivery_success{broker="1",cluster="c"}', values: 1 0 1x10}
    alert_rule_test:
      - {alertname: KafkaProbeDeliveryFailing, eval_time: 45s}
      - {alertname: KafkaProbeDeliveryFailing, eval_time: 1m}
      - {alertname: KafkaProbeDeliveryFailing, eval_time: 2m}

  - name: KafkaProbeCommitFailing fires after 30 s
    interval: 30s
    input_series:
      - {series: 'kafka_probe_commit_success{broker="1",cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaProbeCommitFailing", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",broker="1"}', value: 1}

  - name: KafkaProbeCommitFailing is quiet for one failure
    interval: 30s
    input_series:
      - {series: 'kafka_probe_commit_success{broker="1",cluster="c"}', values: 1 0 1x10}
    alert_rule_test:
      - {alertname: KafkaProbeCommitFailing, eval_time: 45s}
      - {alertname: KafkaProbeCommitFailing, eval_time: 1m}
      - {alertname: KafkaProbeCommitFailing, eval_time: 2m}

  - name: KafkaProbeRecordsLost fires at once
    interval: 30s
    input_series:
      - {series: 'kafka_probe_recent_loss{broker="1",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaProbeRecordsLost", alertstate="firing"})
        eval_time: 0s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",broker="1"}', value: 1}

  - name: KafkaProbeRecordsLost is quiet without a loss
    interval: 30s
    input_series:
      - {series: 'kafka_probe_recent_loss{broker="1",cluster="c"}', values: 0x120}
    alert_rule_test:
      - {alertname: KafkaProbeRecordsLost, eval_time: 5m}

  - name: KafkaProbeDeliveryBudgetLow fires at four fifths
    interval: 30s
    input_series:
      - {series: 'kafka_probe_recent_budget_used_ratio{broker="1",cluster="c"}', values: 0.8x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaProbeDeliveryBudgetLow", alertstate="firing"})
        eval_time: 0s
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",broker="1"}', value: 1}

  - name: KafkaProbeDeliveryBudgetLow is quiet after an ordinary failover
    interval: 30s
    input_series:
      - {series: 'kafka_probe_recent_budget_used_ratio{broker="1",cluster="c"}', values: 0.1x120}
    alert_rule_test:
      - {alertname: KafkaProbeDeliveryBudgetLow, eval_time: 5m}

  - name: KafkaQuorumUnavailable fires
    interval: 30s
    input_series:
      - {series: 'kafka_quorum_available{cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaQuorumUnavailable", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage"}', value: 1}

  - name: KafkaQuorumUnavailable is quiet during an election
    interval: 15s
    input_series:
      - {series: 'kafka_quorum_available{cluster="c"}', values: 1 0 1x10}
    alert_rule_test:
      - {alertname: KafkaQuorumUnavailable, eval_time: 45s}
      - {alertname: KafkaQuorumUnavailable, eval_time: 1m}
      - {alertname: KafkaQuorumUnavailable, eval_time: 2m}

  - name: KafkaQuorumAtRisk fires with two of three
    interval: 30s
    input_series:
      - {series: 'kafka_quorum_spare_voters{cluster="c"}', values: 0x120}
      - {series: 'kafka_quorum_voters{cluster="c"}', values: 3x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaQuorumAtRisk", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk"}', value: 1}

  - name: KafkaQuorumAtRisk is quiet with three of three
    interval: 30s
    input_series:
      - {series: 'kafka_quorum_spare_voters{cluster="c"}', values: 1x120}
      - {series: 'kafka_quorum_voters{cluster="c"}', values: 3x120}
    alert_rule_test:
      - {alertname: KafkaQuorumAtRisk, eval_time: 40m}

  - name: KafkaQuorumAtRisk is quiet with a single controller
    interval: 30s
    input_series:
      - {series: 'kafka_quorum_spare_voters{cluster="c"}', values: 0x120}
      - {series: 'kafka_quorum_voters{cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaQuorumAtRisk, eval_time: 40m}

  - name: KafkaLogDirOffline fires after 30 s
    interval: 30s
    input_series:
      - {series: 'kafka_log_dir_offline{broker="1",path="/data",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLogDirOffline", alertstate="firing"})
        eval_time: 30s
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="outage",broker="1",path="/data"}', value: 1}

  - name: KafkaLogDirOffline is quiet for a working disk
    interval: 30s
    input_series:
      - {series: 'kafka_log_dir_offline{broker="1",path="/data",cluster="c"}', values: 0x120}
    alert_rule_test:
      - {alertname: KafkaLogDirOffline, eval_time: 40m}

  - name: KafkaDiskFilling fires at 5% free
    interval: 30s
    input_series:
      - {series: 'kafka_log_dir_free_bytes{broker="1",path="/data",cluster="c"}', values: 5x120}
      - {series: 'kafka_log_dir_capacity_bytes{broker="1",path="/data",cluster="c"}', values: 100x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaDiskFilling", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",broker="1",path="/data"}', value: 1}

  - name: KafkaDiskFilling is quiet at 20% free
    interval: 30s
    input_series:
      - {series: 'kafka_log_dir_free_bytes{broker="1",path="/data",cluster="c"}', values: 20x120}
      - {series: 'kafka_log_dir_capacity_bytes{broker="1",path="/data",cluster="c"}', values: 100x120}
    alert_rule_test:
      - {alertname: KafkaDiskFilling, eval_time: 40m}

  - name: KafkaCompactionStalled fires at 5 GB
    interval: 30s
    input_series:
      - {series: 'kafka_internal_topic_largest_partition_bytes{topic="__consumer_offsets",cluster="c"}', values: 5000000000x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaCompactionStalled", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",topic="__consumer_offsets"}', value: 1}

  - name: KafkaCompactionStalled is quiet at a few segments
    interval: 30s
    input_series:
      - {series: 'kafka_internal_topic_largest_partition_bytes{topic="__consumer_offsets",cluster="c"}', values: 300000000x120}
    alert_rule_test:
      - {alertname: KafkaCompactionStalled, eval_time: 40m}

  - name: KafkaTransactionHanging fires after 20 min
    interval: 30s
    input_series:
      - {series: 'kafka_topic_stuck_transaction_partitions{topic="t",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaTransactionHanging", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="outage",topic="t"}', value: 1}

  - name: KafkaTransactionHanging fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_topic_stuck_transaction_partitions{topic="a"}', values: 1x120}
      - {series: 'kafka_topic_stuck_transaction_partitions{topic="b"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaTransactionHanging
        eval_time: 20m
        exp_alerts:
          - exp_labels: {topic: a, severity: warning, class: outage}
            exp_annotations:
              summary: An open transaction holds back consumers
              description: '1 partition of a has a transaction that does not end. Consumers with read_committed cannot pass it.'
              runbook_url: http://localhost:9308/runbooks/KafkaTransactionHanging
          - exp_labels: {topic: b, severity: warning, class: outage}
            exp_annotations:
              summary: An open transaction holds back consumers
              description: '2 partitions of b have a transaction that does not end. Consumers with read_committed cannot pass it.'
              runbook_url: http://localhost:9308/runbooks/KafkaTransactionHanging

  - name: KafkaTransactionHanging is quiet for one that Kafka times out
    interval: 30s
    input_series:
      - {series: 'kafka_topic_stuck_transaction_partitions{topic="t",cluster="c"}', values: 1x30 stale}
    alert_rule_test:
      - {alertname: KafkaTransactionHanging, eval_time: 15m}
      - {alertname: KafkaTransactionHanging, eval_time: 22m}

  - name: KafkaReassignmentStuck fires after 30 min
    interval: 30s
    input_series:
      - {series: 'kafka_topic_stuck_reassigning_partitions{topic="t",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaReassignmentStuck", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",topic="t"}', value: 1}

  - name: KafkaReassignmentStuck fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_topic_stuck_reassigning_partitions{topic="a"}', values: 1x120}
      - {series: 'kafka_topic_stuck_reassigning_partitions{topic="b"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaReassignmentStuck
        eval_time: 30m
        exp_alerts:
          - exp_labels: {topic: a, severity: warning, class: risk}
            exp_annotations:
              summary: A reassignment makes no progress
              description: '1 partition of a is being moved to replicas that do not catch up.'
              runbook_url: http://localhost:9308/runbooks/KafkaReassignmentStuck
          - exp_labels: {topic: b, severity: warning, class: risk}
            exp_annotations:
              summary: A reassignment makes no progress
              description: '2 partitions of b are being moved to replicas that do not catch up.'
              runbook_url: http://localhost:9308/runbooks/KafkaReassignmentStuck

  - name: KafkaReassignmentStuck is quiet for a slow copy
    interval: 30s
    input_series:
      - {series: 'kafka_topic_stuck_reassigning_partitions{topic="t",cluster="c"}', values: 1x30 stale 1x40}
    alert_rule_test:
      - {alertname: KafkaReassignmentStuck, eval_time: 31m}

  - name: KafkaCertificateExpiring fires a week ahead
    interval: 30s
    input_series:
      - {series: 'kafka_tls_certificate_start_timestamp_seconds{holder="client",cluster="c"}', values: -30000000x120}
      - {series: 'kafka_tls_certificate_expiry_timestamp_seconds{holder="client",cluster="c"}', values: 604800x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaCertificateExpiring", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="risk",holder="client"}', value: 1}

  - name: KafkaCertificateExpiring is quiet for a new one that lasts a day
    interval: 30s
    input_series:
      - {series: 'kafka_tls_certificate_start_timestamp_seconds{holder="client",cluster="c"}', values: 0x120}
      - {series: 'kafka_tls_certificate_expiry_timestamp_seconds{holder="client",cluster="c"}', values: 86400x120}
    alert_rule_test:
      - {alertname: KafkaCertificateExpiring, eval_time: 40m}

  - name: KafkaConsumerLagging fires at 15 min
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaConsumerLagging", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="consumer",consumergroup="g",topic="t"}', value: 1}

  - name: KafkaConsumerLagging fires and names the partition and its member
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",cluster="c",partition="3",client_id="worker-1",host="10.0.0.7"}', values: 123456789012x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",cluster="another",partition="0"}', values: 5x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="u",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_lag_cause_info{consumergroup="g",topic="u",cluster="c",cause="transaction"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLagging, eval_time: 4m45s}
      - alertname: KafkaConsumerLagging
        eval_time: 5m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A group is far behind
              description: 'The lag of "g" on t is 15m 0s. The oldest unread record is at offset 123456789012 of partition 3, which client "worker-1" on host "10.0.0.7" holds.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerLagging

  - name: KafkaConsumerLagging fires on a lower bound
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_min_lag_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaConsumerLagging
        eval_time: 5m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A group is far behind
              description: 'The lag of "g" on t is at least 15m 0s.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerLagging

  - name: KafkaConsumerLagging is quiet at one minute
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_lag_seconds{consumergroup="g",topic="t",cluster="c"}', values: 60x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLagging, eval_time: 40m}

  - name: KafkaConsumerLagging is quiet on a topic where it has stopped or is idle
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_min_lag_seconds{consumergroup="g",topic="u",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="u",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="u",cluster="c",state="idle"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLagging, eval_time: 40m}

  - name: KafkaConsumerLagging is quiet behind a transaction
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_lag_cause_info{consumergroup="g",topic="t",cluster="c",cause="transaction"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLagging, eval_time: 40m}

  - name: KafkaConsumerLagging is quiet without a coordinator
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_lag_cause_info{consumergroup="g",topic="t",cluster="c",cause="coordinator"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLagging, eval_time: 40m}

  - name: KafkaConsumerLagging is quiet at an offline partition
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_lag_cause_info{consumergroup="g",topic="t",cluster="c",cause="offline_partition"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLagging, eval_time: 40m}

  - name: KafkaConsumerLagging is quiet when it is stalled
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_lag_cause_info{consumergroup="g",topic="t",cluster="c",cause="stall"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLagging, eval_time: 40m}

  - name: KafkaConsumerStalled fires after 10 min
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="g",topic="t",cluster="c"}', values: 2x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaConsumerStalled", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="consumer",consumergroup="g",topic="t"}', value: 1}

  - name: KafkaConsumerStalled fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="g",topic="a"}', values: 1x120}
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="g",topic="b"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaConsumerStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {topic: a, consumergroup: g, severity: warning, class: consumer}
            exp_annotations:
              summary: A running group is stuck
              description: '"g" has records to read in 1 partition of a, and commits nothing there.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled
          - exp_labels: {topic: b, consumergroup: g, severity: warning, class: consumer}
            exp_annotations:
              summary: A running group is stuck
              description: '"g" has records to read in 2 partitions of b, and commits nothing there.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled

  - name: KafkaConsumerStalled fires and names the member, whatever the names hold
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="a\"b\\c\nd",topic="t",cluster="c",job="kafka-lookout",instance="lookout:9308",team="x"}', values: 1x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="a\"b\\c\nd",topic="t",cluster="c",partition="3",client_id="x\"y",host="10.0.0.7",job="kafka-lookout",instance="lookout:9308",team="x"}', values: 42x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="a\"b\\c\nd",topic="t",cluster="c",partition="1",job="kafka-lookout",instance="a-replica:9308"}', values: 7x120}
    alert_rule_test:
      - {alertname: KafkaConsumerStalled, eval_time: 9m45s}
      - alertname: KafkaConsumerStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {consumergroup: "a\"b\\c\nd", topic: t, cluster: c, job: "kafka-lookout", instance: "lookout:9308", team: x, severity: warning, class: consumer}
            exp_annotations:
              summary: A running group is stuck
              description: '"a\"b\\c\nd" has records to read in 1 partition of t, and commits nothing there. The oldest unread record is at offset 42 of partition 3, which client "x\"y" on host "10.0.0.7" holds.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled

  - name: KafkaConsumerStalled fires for a partition that no member holds
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="g",topic="t",cluster="c"}', values: 1x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",cluster="c",partition="0"}', values: 0x120}
    alert_rule_test:
      - alertname: KafkaConsumerStalled
        eval_time: 10m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A running group is stuck
              description: '"g" has records to read in 1 partition of t, and commits nothing there. The oldest unread record is at offset 0 of partition 0, which no member is known to hold.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled

  - name: KafkaConsumerStalled fires on with its text after the stall ends
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="g",topic="t",cluster="c"}', values: 1x22 0x20}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",cluster="c",partition="3"}', values: 42x22 stale}
    alert_rule_test:
      - alertname: KafkaConsumerStalled
        eval_time: 13m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A running group is stuck
              description: '"g" has records to read in 1 partition of t, and commits nothing there. The oldest unread record is at offset 42 of partition 3, which no member is known to hold.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled

  - name: KafkaConsumerStalled is quiet for a batch job
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="g",topic="t",cluster="c"}', values: 2x10 0 2x10 0x60}
    alert_rule_test:
      - {alertname: KafkaConsumerStalled, eval_time: 11m}

  - name: KafkaConsumerStopped fires once for a group and names its topics
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stopped_topics{consumergroup="a\"b\\c\nd",cluster="c"}', values: 2x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="a\"b\\c\nd",topic="b",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="a\"b\\c\nd",topic="a",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="a\"b\\c\nd",topic="r",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="a\"b\\c\nd",topic="i",cluster="c",state="idle"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="a\"b\\c\nd",topic="a",partition="3",cluster="c"}', values: 12345678x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="a\"b\\c\nd",topic="r",partition="0",cluster="c"}', values: 7x120}
    alert_rule_test:
      - {alertname: KafkaConsumerStopped, eval_time: 4m45s}
      - alertname: KafkaConsumerStopped
        eval_time: 5m
        exp_alerts:
          - exp_labels: {consumergroup: "a\"b\\c\nd", cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A group has stopped with a backlog
              description: '"a\"b\\c\nd" has unread records in 2 topics that it no longer reads. It has stopped on a at offset 12345678 of partition 3, b.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStopped

  - name: KafkaConsumerStopped fires and names at most ten topics
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stopped_topics{consumergroup="g",cluster="c"}', values: 11x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="a",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="b",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="c",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="d",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="e",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="f",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="g",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="h",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="i",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="j",cluster="c",state="stopped"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="k",cluster="c",state="stopped"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaConsumerStopped
        eval_time: 5m
        exp_alerts:
          - exp_labels: {consumergroup: g, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A group has stopped with a backlog
              description: '"g" has unread records in 11 topics that it no longer reads. It has stopped on a, b, c, d, e, f, g, h, i, j and more.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStopped

  - name: KafkaConsumerStopped fires for one topic that it cannot name
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stopped_topics{consumergroup="g",cluster="c"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaConsumerStopped
        eval_time: 5m
        exp_alerts:
          - exp_labels: {consumergroup: g, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A group has stopped with a backlog
              description: '"g" has unread records in 1 topic that it no longer reads.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStopped

  - name: KafkaConsumerStopped is quiet for a deploy
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stopped_topics{consumergroup="g",cluster="c"}', values: 1x8 stale}
    alert_rule_test:
      - {alertname: KafkaConsumerStopped, eval_time: 4m}
      - {alertname: KafkaConsumerStopped, eval_time: 6m}

  - name: KafkaConsumerStopped is quiet without a backlog
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="stopped"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerStopped, eval_time: 40m}

  - name: KafkaIdleGroups fires once and names the youngest backlog first
    interval: 30s
    input_series:
      - {series: 'kafka_idle_groups{cluster="c"}', values: 3x120}
      - {series: 'kafka_idle_group_backlog_seconds{consumergroup="a",topic="t",cluster="c"}', values: 90000x120}
      - {series: 'kafka_idle_group_backlog_seconds{consumergroup="a\"b\\c\nd",topic="t",cluster="c"}', values: 900x120}
      - {series: 'kafka_idle_group_backlog_seconds{consumergroup="z",topic="t",cluster="c"}', values: 7200x120}
    alert_rule_test:
      - {alertname: KafkaIdleGroups, eval_time: 4m45s}
      - alertname: KafkaIdleGroups
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: Idle groups have a backlog
              description: '3 groups have a backlog in topics that they have not been seen to read. Youngest backlog first: "a\"b\\c\nd" on t (15m 0s or more), "z" on t (2h 0m 0s or more), "a" on t (1d 1h 0m 0s or more).'
              runbook_url: http://localhost:9308/runbooks/KafkaIdleGroups

  - name: KafkaIdleGroups fires for one group
    interval: 30s
    input_series:
      - {series: 'kafka_idle_groups{cluster="c"}', values: 1x120}
      - {series: 'kafka_idle_group_backlog_seconds{consumergroup="a",topic="t",cluster="c"}', values: 900x120}
    alert_rule_test:
      - alertname: KafkaIdleGroups
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: Idle groups have a backlog
              description: '1 group has a backlog in a topic that it has not been seen to read: "a" on t (15m 0s or more).'
              runbook_url: http://localhost:9308/runbooks/KafkaIdleGroups

  - name: KafkaIdleGroups fires for more groups than it names
    interval: 30s
    input_series:
      - {series: 'kafka_idle_groups{cluster="c"}', values: 30x120}
      - {series: 'kafka_idle_group_backlog_seconds{consumergroup="a",topic="t",cluster="c"}', values: 900x120}
    alert_rule_test:
      - alertname: KafkaIdleGroups
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: Idle groups have a backlog
              description: '30 groups have a backlog in topics that they have not been seen to read. Youngest backlog first: "a" on t (15m 0s or more) and more.'
              runbook_url: http://localhost:9308/runbooks/KafkaIdleGroups

  - name: KafkaIdleGroups fires though it can name none
    interval: 30s
    input_series:
      - {series: 'kafka_idle_groups{cluster="c"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaIdleGroups
        eval_time: 5m
        exp_alerts:
          - exp_labels: {cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: Idle groups have a backlog
              description: '2 groups have a backlog in topics that they have not been seen to read.'
              runbook_url: http://localhost:9308/runbooks/KafkaIdleGroups

  - name: KafkaIdleGroups is quiet at none
    interval: 30s
    input_series:
      - {series: 'kafka_idle_groups{cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="idle"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaIdleGroups, eval_time: 40m}

  - name: KafkaConsumerNotCommitting fires after 10 min
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_not_committing{consumergroup="g",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerNotCommitting, eval_time: 9m45s}
      - alertname: KafkaConsumerNotCommitting
        eval_time: 10m
        exp_alerts:
          - exp_labels: {consumergroup: g, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A group has never committed
              description: '"g" has members and records to read, but no committed offset. Its lag is unknown.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerNotCommitting

  - name: KafkaConsumerNotCommitting is quiet for a slow first commit
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_not_committing{consumergroup="g",cluster="c"}', values: 1x16 stale}
    alert_rule_test:
      - {alertname: KafkaConsumerNotCommitting, eval_time: 8m}
      - {alertname: KafkaConsumerNotCommitting, eval_time: 11m}

  - name: KafkaConsumerOffsetOutOfRange fires in the singular and the plural
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_out_of_range_partitions{consumergroup="g",topic="t",cluster="c"}', values: 1x120}
      - {series: 'kafka_consumergroup_out_of_range_partitions{consumergroup="g",topic="u",cluster="c"}', values: 2x120}
    alert_rule_test:
      - {alertname: KafkaConsumerOffsetOutOfRange, eval_time: 4m45s}
      - alertname: KafkaConsumerOffsetOutOfRange
        eval_time: 5m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A commit is past the end of its log
              description: '"g" has committed past the end of 1 partition of t. It may skip records or read them again.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerOffsetOutOfRange
          - exp_labels: {consumergroup: g, topic: u, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A commit is past the end of its log
              description: '"g" has committed past the end of 2 partitions of u. It may skip records or read them again.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerOffsetOutOfRange

  - name: KafkaConsumerOffsetOutOfRange is quiet when the consumer resets itself
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_out_of_range_partitions{consumergroup="g",topic="t",cluster="c"}', values: 1x2 stale}
    alert_rule_test:
      - {alertname: KafkaConsumerOffsetOutOfRange, eval_time: 1m}
      - {alertname: KafkaConsumerOffsetOutOfRange, eval_time: 6m}

  - name: KafkaConsumerLostRecords fires as critical for a running group
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_last_loss_timestamp_seconds{consumergroup="g",topic="t",cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaConsumerLostRecords
        eval_time: 0s
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, cluster: c, severity: critical, class: consumer}
            exp_annotations:
              summary: A running group has lost records
              description: 'Kafka deleted records of t that "g" had not committed.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerLostRecords

  - name: KafkaConsumerLostRecords fires as a warning for a stopped group
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_last_loss_timestamp_seconds{consumergroup="g",topic="t",cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="stopped"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaConsumerLostRecords
        eval_time: 14m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, cluster: c, severity: warning, class: consumer}
            exp_annotations:
              summary: A stopped group has lost records
              description: 'Kafka deleted records of t that "g" had not committed.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerLostRecords

  - name: KafkaConsumerLostRecords is quiet for an idle group
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_last_loss_timestamp_seconds{consumergroup="g",topic="t",cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="idle"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLostRecords, eval_time: 1m}

  - name: KafkaConsumerLostRecords is quiet later
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_last_loss_timestamp_seconds{consumergroup="g",topic="t",cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_last_loss_timestamp_seconds{consumergroup="g",topic="u",cluster="c"}', values: 0x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="u",cluster="c",state="stopped"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLostRecords, eval_time: 20m}

  - name: KafkaConsumerNearDataLoss fires as critical for a running group
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_near_data_loss_ratio{consumergroup="g",topic="t",cluster="c"}', values: 0.8x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaConsumerNearDataLoss", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - {labels: '{cluster="c",severity="critical",class="consumer",consumergroup="g",topic="t"}', value: 1}

  - name: KafkaConsumerNearDataLoss is quiet at half
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_retention_used_ratio{consumergroup="g",topic="t",cluster="c"}', values: 0.5x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerNearDataLoss, eval_time: 40m}

  - name: KafkaConsumerNearDataLoss is quiet while it catches up
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_near_data_loss_ratio{consumergroup="g",topic="t",cluster="c"}', values: 0.8x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_catching_up{consumergroup="g",topic="t",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerNearDataLoss, eval_time: 40m}

  - name: KafkaConsumerNearDataLoss fires as a warning for a stopped group
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_near_data_loss_ratio{consumergroup="g",topic="t",cluster="c"}', values: 0.8x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="stopped"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaConsumerNearDataLoss", alertstate="firing"})
        eval_time: 2m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="consumer",consumergroup="g",topic="t"}', value: 1}

  - name: KafkaConsumerNearDataLoss fires as critical for a group that runs without members
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_near_data_loss_ratio{consumergroup="g",topic="t",cluster="c"}', values: 0.8x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="running"}', values: 1x120}
      - {series: 'kafka_consumergroup_members{consumergroup="g",cluster="c"}', values: 0x120}
    alert_rule_test:
      - alertname: KafkaConsumerNearDataLoss
        eval_time: 2m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, cluster: c, severity: critical, class: consumer}
            exp_annotations:
              summary: A running group is about to lose records
              description: 'The backlog of "g" on t is 80% of the way to being deleted.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerNearDataLoss

  - name: KafkaConsumerNearDataLoss is quiet for an idle group
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_near_data_loss_ratio{consumergroup="g",topic="t",cluster="c"}', values: 0.99x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",cluster="c",state="idle"}', values: 1x120}
      - {series: 'kafka_consumergroup_members{consumergroup="g",cluster="c"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerNearDataLoss, eval_time: 40m}

  - name: KafkaConsumerOffsetsExpiring fires near the limit
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_offsets_retention_start_timestamp_seconds{consumergroup="g",cluster="c"}', values: 0x120}
      - {series: 'kafka_offsets_retention_seconds{cluster="c"}', values: 3600x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaConsumerOffsetsExpiring", alertstate="firing"})
        eval_time: 52m15s
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="consumer",consumergroup="g"}', value: 1}

  - name: KafkaConsumerOffsetsExpiring is quiet far from it
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_offsets_retention_start_timestamp_seconds{consumergroup="g",cluster="c"}', values: 0x120}
      - {series: 'kafka_offsets_retention_seconds{cluster="c"}', values: 604800x120}
    alert_rule_test:
      - {alertname: KafkaConsumerOffsetsExpiring, eval_time: 40m}

  - name: KafkaConsumerOffsetsExpiring is quiet for a group that is idle, or whose offsets never expire
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_idle_since_timestamp_seconds{consumergroup="g",cluster="c"}', values: 0x120}
      - {series: 'kafka_offsets_retention_seconds{cluster="c"}', values: 3600x120}
    alert_rule_test:
      - {alertname: KafkaConsumerOffsetsExpiring, eval_time: 59m}

  - name: KafkaConsumerRewound fires at once
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_last_rewind_timestamp_seconds{consumergroup="g",topic="t",cluster="c"}', values: 30x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaConsumerRewound", alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="consumer",consumergroup="g",topic="t"}', value: 1}

  - name: KafkaConsumerRewound is quiet later
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_last_rewind_timestamp_seconds{consumergroup="g",topic="t",cluster="c"}', values: 30x120}
    alert_rule_test:
      - {alertname: KafkaConsumerRewound, eval_time: 40m}

  - name: KafkaConsumerRebalancing fires after 30 min
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_rebalancing{consumergroup="g",cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaConsumerRebalancing", alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="consumer",consumergroup="g"}', value: 1}

  - name: KafkaConsumerRebalancing is quiet for one deploy
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_rebalancing{consumergroup="g",cluster="c"}', values: 1x40 stale}
    alert_rule_test:
      - {alertname: KafkaConsumerRebalancing, eval_time: 20m}
      - {alertname: KafkaConsumerRebalancing, eval_time: 31m}

  - name: KafkaLookoutHeartbeat fires always
    interval: 30s
    input_series:
      - {series: 'kafka_up{cluster="c"}', values: 1x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutHeartbeat", alertstate="firing"})
        eval_time: 0s
        exp_samples:
          - {labels: '{severity="none",class="monitor"}', value: 1}

  - name: KafkaConsumerOffsetsLost fires once for each cause, and names the groups and their owners
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_offsets_lost{consumergroup="b",cause="partition_emptied"}', values: 1x120}
      - {series: 'kafka_consumergroup_offsets_lost{consumergroup="a",cause="partition_emptied"}', values: 1x120}
      - {series: 'kafka_consumergroup_offsets_lost{consumergroup="d",cause="topic_recreated"}', values: 1x120}
      - {series: 'kafka_consumergroup_owner_info{consumergroup="a",owner="pay"}', values: 1x120}
      - {series: 'kafka_consumergroup_owner_info{consumergroup="c",owner="shop"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaConsumerOffsetsLost
        eval_time: 0s
        exp_alerts:
          - exp_labels: {severity: critical, class: outage, cause: topic_recreated}
            exp_annotations:
              summary: Groups have lost their committed offsets
              description: '__consumer_offsets has lost the commits of 1 group: "d". Stop their consumers; kafka-lookout offsets --lost has their positions.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerOffsetsLost
          - exp_labels: {severity: critical, class: outage, cause: partition_emptied}
            exp_annotations:
              summary: Groups have lost their committed offsets
              description: '__consumer_offsets has lost the commits of 2 groups: "a", "b". Owners hit: pay. Stop their consumers; kafka-lookout offsets --lost has their positions.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerOffsetsLost

  - name: KafkaConsumerOffsetsLost is quiet once the commits are back
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_offsets_lost{consumergroup="a"}', values: 1 stale}
    alert_rule_test:
      - {alertname: KafkaConsumerOffsetsLost, eval_time: 6m}

  - name: KafkaLookoutStateFailing fires
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_state_success{cluster="c"}', values: 0x120}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="KafkaLookoutStateFailing", alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{cluster="c",severity="warning",class="monitor"}', value: 1}

  - name: KafkaLookoutStateFailing is quiet for one failed save
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_state_success{cluster="c"}', values: 1 0 0 1x20}
    alert_rule_test:
      - {alertname: KafkaLookoutStateFailing, eval_time: 6m}

  # The policy.

  - name: KafkaConsumerLagging fires at once past an objective, as warning
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_missed_objective_seconds{consumergroup="g",topic="t",owner="pay",reason="lagging",page="false"}', values: 75x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",partition="3",client_id="w",host="h"}', values: 7x120}
    alert_rule_test:
      - alertname: KafkaConsumerLagging
        eval_time: 0s
        exp_alerts:
          - exp_labels: {consumergroup: g, owner: pay, severity: warning, class: consumer, threshold: policy, topic: t}
            exp_annotations:
              summary: A group is far behind
              description: 'The lag of "g" on t is 1m 15s. The oldest unread record is at offset 7 of partition 3, which client "w" on host "h" holds.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerLagging

  - name: KafkaConsumerStalled fires at once past an objective, as warning
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_missed_objective_seconds{consumergroup="g",topic="t",owner="pay",reason="stalled",page="false"}', values: 75x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",partition="3",client_id="w",host="h"}', values: 7x120}
    alert_rule_test:
      - alertname: KafkaConsumerStalled
        eval_time: 0s
        exp_alerts:
          - exp_labels: {consumergroup: g, owner: pay, severity: warning, class: consumer, threshold: policy, topic: t}
            exp_annotations:
              summary: A running group is stuck
              description: '"g" got stuck in a partition of t, and its lag of 1m 15s is over its max_lag. The oldest unread record is at offset 7 of partition 3, which client "w" on host "h" holds.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled

  - name: KafkaConsumerStopped fires once for a group past its objective, as warning
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_missed_objective_seconds{consumergroup="g",topic="t",owner="pay",reason="stopped",page="false"}', values: 75x120}
      - {series: 'kafka_consumergroup_missed_objective_seconds{consumergroup="g",topic="u",owner="pay",reason="stopped",page="false"}', values: 90x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",partition="3",client_id="w",host="h"}', values: 7x120}
    alert_rule_test:
      - alertname: KafkaConsumerStopped
        eval_time: 0s
        exp_alerts:
          - exp_labels: {consumergroup: g, owner: pay, severity: warning, class: consumer, threshold: policy}
            exp_annotations:
              summary: A group has stopped with a backlog
              description: '"g" stopped reading, and its lag of 1m 30s is over its max_lag. It has stopped on t at offset 7 of partition 3, u.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStopped

  - name: KafkaTopicSilent fires as warning
    interval: 30s
    input_series:
      - {series: 'kafka_topic_overdue_silence_seconds{topic="t",owner="pay",page="false"}', values: 915x120}
    alert_rule_test:
      - alertname: KafkaTopicSilent
        eval_time: 0s
        exp_alerts:
          - exp_labels: {topic: t, owner: pay, severity: warning, class: consumer}
            exp_annotations:
              summary: A topic's producers have stopped
              description: 'Nothing has been written to t for 15m 15s, which is over its max_silence.'
              runbook_url: http://localhost:9308/runbooks/KafkaTopicSilent

  - name: KafkaConsumerLagging fires at once past an objective, as critical
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_max_lag_seconds{consumergroup="g"}', values: 60x120}
      - {series: 'kafka_consumergroup_missed_objective_seconds{consumergroup="g",topic="t",owner="pay",reason="lagging",page="true"}', values: 75x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",partition="3",client_id="w",host="h"}', values: 7x120}
    alert_rule_test:
      - alertname: KafkaConsumerLagging
        eval_time: 0s
        exp_alerts:
          - exp_labels: {consumergroup: g, owner: pay, severity: critical, class: consumer, threshold: policy, topic: t}
            exp_annotations:
              summary: A group is far behind
              description: 'The lag of "g" on t is 1m 15s. Its max_lag is 1m 0s. The oldest unread record is at offset 7 of partition 3, which client "w" on host "h" holds.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerLagging

  - name: KafkaConsumerStalled fires at once past an objective, as critical
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_max_lag_seconds{consumergroup="g"}', values: 60x120}
      - {series: 'kafka_consumergroup_missed_objective_seconds{consumergroup="g",topic="t",owner="pay",reason="stalled",page="true"}', values: 75x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",partition="3",client_id="w",host="h"}', values: 7x120}
    alert_rule_test:
      - alertname: KafkaConsumerStalled
        eval_time: 0s
        exp_alerts:
          - exp_labels: {consumergroup: g, owner: pay, severity: critical, class: consumer, threshold: policy, topic: t}
            exp_annotations:
              summary: A running group is stuck
              description: '"g" got stuck in a partition of t, and its lag of 1m 15s is over its max_lag of 1m 0s. The oldest unread record is at offset 7 of partition 3, which client "w" on host "h" holds.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled

  - name: KafkaConsumerStopped fires once for a group past its objective, as critical
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_max_lag_seconds{consumergroup="g"}', values: 60x120}
      - {series: 'kafka_consumergroup_missed_objective_seconds{consumergroup="g",topic="t",owner="pay",reason="stopped",page="true"}', values: 75x120}
      - {series: 'kafka_consumergroup_missed_objective_seconds{consumergroup="g",topic="u",owner="pay",reason="stopped",page="true"}', values: 90x120}
      - {series: 'kafka_consumergroup_oldest_unread_offset{consumergroup="g",topic="t",partition="3",client_id="w",host="h"}', values: 7x120}
    alert_rule_test:
      - alertname: KafkaConsumerStopped
        eval_time: 0s
        exp_alerts:
          - exp_labels: {consumergroup: g, owner: pay, severity: critical, class: consumer, threshold: policy}
            exp_annotations:
              summary: A group has stopped with a backlog
              description: '"g" stopped reading, and its lag of 1m 30s is over its max_lag of 1m 0s. It has stopped on t at offset 7 of partition 3, u.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerStopped

  - name: KafkaTopicSilent fires as critical
    interval: 30s
    input_series:
      - {series: 'kafka_topic_overdue_silence_seconds{topic="t",owner="pay",page="true"}', values: 915x120}
    alert_rule_test:
      - alertname: KafkaTopicSilent
        eval_time: 0s
        exp_alerts:
          - exp_labels: {topic: t, owner: pay, severity: critical, class: consumer}
            exp_annotations:
              summary: A topic's producers have stopped
              description: 'Nothing has been written to t for 15m 15s, which is over its max_silence.'
              runbook_url: http://localhost:9308/runbooks/KafkaTopicSilent

  - name: KafkaTopicSilent is quiet within max_silence
    interval: 30s
    input_series:
      - {series: 'kafka_topic_silence_seconds{topic="t"}', values: 600x120}
      - {series: 'kafka_topic_max_silence_seconds{topic="t"}', values: 900x120}
    alert_rule_test:
      - {alertname: KafkaTopicSilent, eval_time: 20m}

  - name: KafkaConsumerLagging is quiet where an objective of the group decides
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_overdue_seconds{consumergroup="g",topic="t"}', values: 900x120}
      - {series: 'kafka_consumergroup_owner_info{consumergroup="g",owner="pay"}', values: 1x120}
      - {series: 'kafka_consumergroup_judged_by_objective{consumergroup="g"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerLagging, eval_time: 20m}

  - name: KafkaConsumerStalled is quiet where an objective of the group decides
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stalled_partitions{consumergroup="g",topic="t"}', values: 1x120}
      - {series: 'kafka_consumergroup_owner_info{consumergroup="g",owner="pay"}', values: 1x120}
      - {series: 'kafka_consumergroup_judged_by_objective{consumergroup="g"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerStalled, eval_time: 20m}

  - name: KafkaConsumerStopped is quiet where an objective of the group decides
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_stopped_topics{consumergroup="g"}', values: 1x120}
      - {series: 'kafka_consumergroup_owner_info{consumergroup="g",owner="pay"}', values: 1x120}
      - {series: 'kafka_consumergroup_judged_by_objective{consumergroup="g"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaConsumerStopped, eval_time: 20m}

  - name: KafkaPolicyNameMissing fires for a group
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_missing{consumergroup="g",owner="pay"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaPolicyNameMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {consumergroup: g, owner: pay, severity: warning, class: consumer}
            exp_annotations:
              summary: A group or topic that the policy names does not exist
              description: 'The policy names the group "g", which does not exist or is hidden from the monitor.'
              runbook_url: http://localhost:9308/runbooks/KafkaPolicyNameMissing

  - name: KafkaPolicyNameMissing fires for a topic
    interval: 30s
    input_series:
      - {series: 'kafka_topic_missing{topic="t",owner="pay"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaPolicyNameMissing
        eval_time: 10m
        exp_alerts:
          - exp_labels: {topic: t, owner: pay, severity: warning, class: consumer}
            exp_annotations:
              summary: A group or topic that the policy names does not exist
              description: 'The policy names the topic "t", which does not exist or is hidden from the monitor.'
              runbook_url: http://localhost:9308/runbooks/KafkaPolicyNameMissing

  - name: KafkaPolicyNameMissing is quiet during a deploy
    interval: 30s
    input_series:
      - {series: 'kafka_topic_missing{topic="t",owner="pay"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaPolicyNameMissing, eval_time: 9m}

  - name: KafkaPolicyRefused fires
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_policy_load_success', values: 0x120}
    alert_rule_test:
      - alertname: KafkaPolicyRefused
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, class: monitor}
            exp_annotations:
              summary: The policy file is refused
              description: 'An older policy stays in force, and the daemon would not start again. Its log and status page give the line.'
              runbook_url: http://localhost:9308/runbooks/KafkaPolicyRefused

  - name: KafkaPolicyRefused is quiet
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_policy_load_success', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaPolicyRefused, eval_time: 5m}

  - name: KafkaPolicyEntryUnused fires
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_policy_unused_entry_info{section="groups",match="a",reason="sets nothing"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaPolicyEntryUnused
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, class: monitor, section: groups, match: a, reason: sets nothing}
            exp_annotations:
              summary: An entry of the policy can never take effect
              description: 'Under groups, the entry a sets nothing.'
              runbook_url: http://localhost:9308/runbooks/KafkaPolicyEntryUnused

  - name: KafkaPolicyEntryUnused is quiet at first
    interval: 30s
    input_series:
      - {series: 'kafka_lookout_policy_unused_entry_info{section="groups",match="a",reason="sets nothing"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaPolicyEntryUnused, eval_time: 45s}

  - name: KafkaPartitionsOffline fires and names the owners that it hits
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="t"}', values: 1x120}
      - {series: 'kafka_topic_owner_info{topic="t",owner="shop"}', values: 1x120}
      - {series: 'kafka_topic_outage_owner_info{topic="t",owner="shop"}', values: 1x120}
      - {series: 'kafka_topic_outage_owner_info{topic="t",owner="pay"}', values: 1x120}
      - {series: 'kafka_topic_outage_owner_info{topic="u",owner="search"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaPartitionsOffline
        eval_time: 30s
        exp_alerts:
          - exp_labels: {topic: t, owner: shop, severity: critical, class: outage}
            exp_annotations:
              summary: Partitions have no leader
              description: '1 partition of t has no leader. It can be neither read nor written. Owners hit: pay, shop.'
              runbook_url: http://localhost:9308/runbooks/KafkaPartitionsOffline

  - name: KafkaPartitionsOffline is quiet for an expendable topic during a restart
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="t"}', values: 1x120}
      - {series: 'kafka_topic_expendable{topic="t"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaPartitionsOffline, eval_time: 9m}

  - name: KafkaPartitionsOffline fires as a warning for an expendable topic
    interval: 30s
    input_series:
      - {series: 'kafka_topic_offline_partitions{topic="t"}', values: 1x120}
      - {series: 'kafka_topic_expendable{topic="t"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaPartitionsOffline
        eval_time: 10m
        exp_alerts:
          - exp_labels: {topic: t, severity: warning, class: outage}
            exp_annotations:
              summary: Partitions have no leader
              description: '1 partition of t has no leader. It can be neither read nor written.'
              runbook_url: http://localhost:9308/runbooks/KafkaPartitionsOffline

  - name: KafkaUnderMinISR fires as a warning for an expendable topic
    interval: 30s
    input_series:
      - {series: 'kafka_topic_unwritable_partitions{topic="t"}', values: 1x120}
      - {series: 'kafka_topic_expendable{topic="t"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaUnderMinISR
        eval_time: 10m
        exp_alerts:
          - exp_labels: {topic: t, severity: warning, class: outage}
            exp_annotations:
              summary: Partitions refuse acks=all writes
              description: '1 partition of t has fewer in-sync replicas than min.insync.replicas.'
              runbook_url: http://localhost:9308/runbooks/KafkaUnderMinISR

  - name: KafkaConsumerLostRecords fires as a warning on an expendable topic
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_last_loss_timestamp_seconds{consumergroup="g",topic="t"}', values: 1x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",state="running"}', values: 1x120}
      - {series: 'kafka_topic_expendable{topic="t"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaConsumerLostRecords
        eval_time: 1m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, severity: warning, class: consumer, expendable: "true"}
            exp_annotations:
              summary: A running group has lost records
              description: 'Kafka deleted records of t that "g" had not committed.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerLostRecords

  - name: KafkaConsumerNearDataLoss fires as a warning on an expendable topic
    interval: 30s
    input_series:
      - {series: 'kafka_consumergroup_near_data_loss_ratio{consumergroup="g",topic="t"}', values: 0.8x120}
      - {series: 'kafka_consumergroup_topic_info{consumergroup="g",topic="t",state="running"}', values: 1x120}
      - {series: 'kafka_topic_expendable{topic="t"}', values: 1x120}
    alert_rule_test:
      - alertname: KafkaConsumerNearDataLoss
        eval_time: 2m
        exp_alerts:
          - exp_labels: {consumergroup: g, topic: t, severity: warning, class: consumer, expendable: "true"}
            exp_annotations:
              summary: A running group is about to lose records
              description: 'The backlog of "g" on t is 80% of the way to being deleted.'
              runbook_url: http://localhost:9308/runbooks/KafkaConsumerNearDataLoss

  - name: KafkaBrokerDown is quiet for a broker that holds only expendable topics
    interval: 30s
    input_series:
      - {series: 'kafka_broker_up{broker="4"}', values: 0x120}
      - {series: 'kafka_broker_expendable{broker="4"}', values: 1x120}
    alert_rule_test:
      - {alertname: KafkaBrokerDown, eval_time: 20m}

  - name: KafkaRackRisk fires and names the topics
    interval: 30s
    input_series:
      - {series: 'kafka_rack_loss_offline_partitions{rack="a"}', values: 5x120}
      - {series: 'kafka_broker_rack_info{broker="1",rack="a"}', values: 1x120}
      - {series: 'kafka_broker_rack_info{broker="2",rack="b"}', values: 1x120}
      - {series: 'kafka_rack_loss_topic_partitions{rack="a",topic="t"}', values: 1x120}
      - {series: 'kafka_rack_loss_topic_partitions{rack="a",topic="u"}', values: 4x120}
      - {series: 'kafka_rack_loss_topic_partitions{rack="b",topic="v"}', values: 4x120}
    alert_rule_test:
      - alertname: KafkaRackRisk
        eval_time: 30m
        exp_alerts:
          - exp_labels: {rack: a, severity: warning, class: risk}
            exp_annotations:
              summary: The cluster would not survive the loss of a rack
              description: 'Losing rack "a" would leave 5 partitions offline or refusing acks=all. Topics hit most: u (4), t (1).'
              runbook_url: http://localhost:9308/runbooks/KafkaRackRisk

  - name: KafkaISRShrunk fires and names the topics
    interval: 30s
    input_series:
      - {series: 'kafka_broker_out_of_sync_replicas{broker="1"}', values: 2x120}
      - {series: 'kafka_broker_topic_out_of_sync_replicas{broker="1",topic="t"}', values: 2x120}
    alert_rule_test:
      - alertname: KafkaISRShrunk
        eval_time: 10m
        exp_alerts:
          - exp_labels: {broker: "1", severity: warning, class: outage}
            exp_annotations:
              summary: Replicas on broker 1 stay out of sync
              description: '2 replicas on broker 1 are outside their ISR. Topics: t (2).'
              runbook_url: http://localhost:9308/runbooks/KafkaISRShrunk

  - name: KafkaDiskFilling fires and names the topics
    interval: 30s
    input_series:
      - {series: 'kafka_log_dir_free_bytes{broker="1",path="/d"}', values: 5x120}
      - {series: 'kafka_log_dir_capacity_bytes{broker="1",path="/d"}', values: 100x120}
      - {series: 'kafka_broker_topic_size_bytes{broker="1",topic="t"}', values: 2147483648x120}
    alert_rule_test:
      - alertname: KafkaDiskFilling
        eval_time: 10m
        exp_alerts:
          - exp_labels: {broker: "1", path: /d, severity: warning, class: risk}
            exp_annotations:
              summary: A disk of broker 1 is nearly full
              description: 'The volume of "/d" on broker 1 has 5% free. The broker''s largest topics: t (2GiB).'
              runbook_url: http://localhost:9308/runbooks/KafkaDiskFilling

  - name: KafkaLeadersSkewed fires and names the topics
    interval: 30s
    input_series:
      - {series: 'kafka_broker_leader_partitions{broker="1"}', values: 60x120}
      - {series: 'kafka_broker_leader_partitions{broker="2"}', values: 0x120}
      - {series: 'kafka_broker_replicas{broker="1"}', values: 60x120}
      - {series: 'kafka_broker_replicas{broker="2"}', values: 60x120}
      - {series: 'kafka_broker_topic_leader_partitions{broker="1",topic="t"}', values: 60x120}
    alert_rule_test:
      - alertname: KafkaLeadersSkewed
        eval_time: 30m
        exp_alerts:
          - exp_labels: {broker: "1", severity: warning, class: risk}
            exp_annotations:
              summary: Broker 1 leads far more than its share
              description: 'Broker 1 leads 60 partitions, over one and a half times an even share. Topics led most: t (60).'
              runbook_url: http://localhost:9308/runbooks/KafkaLeadersSkewed

  - name: KafkaQuorumUnavailable fires for one cluster while the daemon is cut off from another
    interval: 30s
    input_series:
      - {series: 'kafka_up{job="j",instance="a",cluster="dr"}', values: 0x120}
      - {series: 'kafka_up{job="j",instance="b",cluster="dr"}', values: 1x120}
      - {series: 'kafka_quorum_available{job="j",instance="a",cluster="prod"}', values: 0x120}
    alert_rule_test:
      - alertname: KafkaQuorumUnavailable
        eval_time: 30s
        exp_alerts:
          - exp_labels: {job: j, instance: a, cluster: prod, severity: critical, class: outage}
            exp_annotations:
              summary: The controller quorum is down
              description: 'No controller answers. No leader can be elected, and what Kafka says of brokers and ISRs is frozen.'
              runbook_url: http://localhost:9308/runbooks/KafkaQuorumUnavailable

  - name: KafkaLeadersSkewed is quiet for expendable topics
    interval: 30s
    input_series:
      - {series: 'kafka_broker_leader_partitions{broker="1"}', values: 60x120}
      - {series: 'kafka_broker_leader_partitions{broker="2"}', values: 10x120}
      - {series: 'kafka_broker_expendable_leader_partitions{broker="1"}', values: 48x120}
      - {series: 'kafka_broker_replicas{broker="1"}', values: 60x120}
      - {series: 'kafka_broker_replicas{broker="2"}', values: 60x120}
    alert_rule_test:
      - {alertname: KafkaLeadersSkewed, eval_time: 40m}
