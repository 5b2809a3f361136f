# Alert rules for kafka-lookout. Prometheus loads this file; the daemon embeds it.
#
# Only critical alerts page. `class` says what kind of trouble it is:
# outage, risk, consumer or monitor. Rules use instant selectors only, read no
# per-partition series, and keep the labels of the target.
#
# A daemon that loses sight of Kafka goes on serving its last bad values, and
# keep_firing_for covers a daemon that is away, so neither reads as a recovery.
#
# The policy file arrives as series, so no team needs a rule of its own.
# `X * ... group_left (owner) ..._owner_info or ignoring (owner) X` is X, with
# its owner where it has one.
groups:
  - name: kafka-lookout
    interval: 15s
    rules:
      # A daemon that is blind while another with the same `cluster` label is not. It pages nobody.
      - record: instance:kafka_up:cut_off
        expr: kafka_up == 0 and on (cluster) kafka_up{cluster!=""} == 1

      # Outages.

      - alert: KafkaUnreachable
        expr: |
          kafka_up == 0
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 30s
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: No Kafka broker answers
          description: No broker answers {{ $labels.instance }}. Either the cluster is down or the monitor is cut off from it.
          runbook_url: http://localhost:9308/runbooks/KafkaUnreachable

      - alert: KafkaCoordinatorUnavailable
        expr: |
          ((kafka_topic_under_min_isr_partitions > 0 or kafka_topic_offline_partitions > 0)
          * ignoring (owner) group_left (owner) kafka_topic_owner_info{topic=~"__consumer_offsets|__transaction_state|__share_group_state"}
          or ignoring (owner) kafka_topic_under_min_isr_partitions{topic=~"__consumer_offsets|__transaction_state|__share_group_state"} > 0
          or ignoring (owner) kafka_topic_offline_partitions{topic=~"__consumer_offsets|__transaction_state|__share_group_state"} > 0)
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 10s
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: Coordinators on {{ $labels.topic }} cannot serve
          description: >-
            {{ $target := printf "{job=%q,instance=%q,cluster=%q}" $labels.job $labels.instance $labels.cluster -}}
            {{ $value }} partition{{ if ne $value 1.0 }}s{{ end }} of {{ $labels.topic }}
            {{ if eq $value 1.0 }}is{{ else }}are{{ end }} offline or under min ISR.
            {{- range query (printf "kafka_broker_up%s == 0" $target) | sortByLabel "broker" }} Broker {{ .Labels.broker }} is down.{{ end }}
            {{- if eq $labels.topic "__consumer_offsets" }}
            {{- $halted := query (printf "kafka_consumergroup_coordinator_available%s == 0" $target) | sortByLabel "consumergroup" }}
            {{- if $halted }} {{ len $halted }} {{ if eq (len $halted) 1 }}group is{{ else }}groups are{{ end }} halted:
            {{- range $i, $group := $halted }}{{ if lt $i 10 }}{{ if $i }},{{ end }} {{ printf "%q" $group.Labels.consumergroup }}{{ end }}{{ end }}
            {{- if gt (len $halted) 10 }} and more{{ end }}.{{ end }}
            {{- if not (query (printf "kafka_lookout_unseen_offsets_partitions%s == 0" $target)) }} The groups halted before the monitor could list them are unknown.
            {{- else if not $halted }} No monitored group has its coordinator there.{{ end }}
            {{- else if eq $labels.topic "__transaction_state" }} Transactional producers that hash there cannot begin or commit.
            {{- else }} Share groups that hash there cannot acknowledge records.{{ end }}
            {{- with query (printf "kafka_topic_outage_owner_info{topic=%q,job=%q,instance=%q,cluster=%q}" $labels.topic $labels.job $labels.instance $labels.cluster)
            | sortByLabel "owner" }} Owners hit:{{ range $i, $hit := . }}{{ if $i }},{{ end }} {{ $hit.Labels.owner }}{{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaCoordinatorUnavailable

      # One for each cause, so that deleting the topic after a lost disk pages again.
      - alert: KafkaConsumerOffsetsLost
        expr: |
          count without (consumergroup) (kafka_consumergroup_offsets_lost)
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: Groups have lost their committed offsets
          description: >-
            {{ $target := printf "job=%q,instance=%q,cluster=%q" $labels.job $labels.instance $labels.cluster -}}
            {{ $lost := printf "kafka_consumergroup_offsets_lost{cause=%q,%s}" $labels.cause $target -}}
            __consumer_offsets has lost the commits of {{ $value }} group{{ if ne $value 1.0 }}s{{ end }}
            {{- with query $lost | sortByLabel "consumergroup" }}:
            {{- range $i, $group := . }}{{ if lt $i 10 }}{{ if $i }},{{ end }} {{ printf "%q" $group.Labels.consumergroup }}{{ end }}{{ end }}
            {{- if gt (len .) 10 }} and more{{ end }}{{ end }}.
            {{- with query (printf "count by (owner) (kafka_consumergroup_owner_info{%s} and ignoring (owner, cause) %s)" $target $lost)
            | sortByLabel "owner" }} Owners hit:{{ range $i, $hit := . }}{{ if $i }},{{ end }} {{ $hit.Labels.owner }}{{ end }}.{{ end }}
            Stop their consumers; kafka-lookout offsets --lost has their positions.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerOffsetsLost

      - alert: KafkaPartitionsOffline
        expr: |
          ((kafka_topic_offline_partitions > 0) * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_offline_partitions > 0)
          unless ignoring (owner) kafka_topic_ignored
          unless ignoring (owner) kafka_topic_expendable
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 10s
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations: &offline
          summary: Partitions have no leader
          description: >-
            {{ $value }} partition{{ if ne $value 1.0 }}s{{ end }} of {{ $labels.topic }}
            {{ if eq $value 1.0 }}has no leader. It{{ else }}have no leader. They{{ end }} can be neither read nor written.
            {{- with query (printf "kafka_topic_outage_owner_info{topic=%q,job=%q,instance=%q,cluster=%q}" $labels.topic $labels.job $labels.instance $labels.cluster)
            | sortByLabel "owner" }} Owners hit:{{ range $i, $hit := . }}{{ if $i }},{{ end }} {{ $hit.Labels.owner }}{{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaPartitionsOffline

      # An expendable topic is reported only once that outlasts a restart.
      - alert: KafkaPartitionsOffline
        expr: |
          ((kafka_topic_offline_partitions > 0) * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_offline_partitions > 0)
          unless ignoring (owner) kafka_topic_ignored
          and ignoring (owner) kafka_topic_expendable
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, class: outage}
        annotations: *offline

      - alert: KafkaUnderMinISR
        expr: |
          ((kafka_topic_unwritable_partitions > 0) * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_unwritable_partitions > 0)
          unless ignoring (owner) kafka_topic_ignored
          unless ignoring (owner) kafka_topic_expendable
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 10s
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations: &under_min_isr
          summary: Partitions refuse acks=all writes
          description: >-
            {{ $value }} partition{{ if ne $value 1.0 }}s{{ end }} of {{ $labels.topic }}
            {{ if eq $value 1.0 }}has{{ else }}have{{ end }} fewer in-sync replicas than min.insync.replicas.
            {{- with query (printf "kafka_topic_outage_owner_info{topic=%q,job=%q,instance=%q,cluster=%q}" $labels.topic $labels.job $labels.instance $labels.cluster)
            | sortByLabel "owner" }} Owners hit:{{ range $i, $hit := . }}{{ if $i }},{{ end }} {{ $hit.Labels.owner }}{{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaUnderMinISR

      - alert: KafkaUnderMinISR
        expr: |
          ((kafka_topic_unwritable_partitions > 0) * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_unwritable_partitions > 0)
          unless ignoring (owner) kafka_topic_ignored
          and ignoring (owner) kafka_topic_expendable
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, class: outage}
        annotations: *under_min_isr

      # Each of these may be too short for the alerts above.
      - alert: KafkaOutageRecurring
        expr: |
          (kafka_topic_recent_outages * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_recent_outages) >= 3
          unless ignoring (owner) kafka_topic_ignored
          unless ignoring (owner) kafka_topic_expendable
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: Partitions keep refusing writes
          description: Partitions of {{ $labels.topic }} went offline or under min ISR on {{ $value }} separate occasions in 10 minutes.
          runbook_url: http://localhost:9308/runbooks/KafkaOutageRecurring

      - alert: KafkaOutageRecurring
        expr: |
          kafka_lookout_recent_disconnections >= 3
          unless on (cluster) kafka_lookout_recent_disconnections{cluster!=""} == 0
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: outage, scope: cluster}
        annotations:
          summary: The cluster keeps going out of reach
          description: No broker answered the monitor on {{ $value }} separate occasions in 10 minutes.
          runbook_url: http://localhost:9308/runbooks/KafkaOutageRecurring

      - alert: KafkaBrokerDown
        expr: |
          (kafka_broker_up == 0
          or (kafka_broker_unresponsive == 1 and kafka_broker_replicas > 0))
          unless kafka_broker_expendable
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 10m
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: Broker {{ $labels.broker }} is down
          description: Broker {{ $labels.broker }} holds replicas, and is gone or does not answer.
          runbook_url: http://localhost:9308/runbooks/KafkaBrokerDown

      - alert: KafkaQuorumUnavailable
        expr: |
          kafka_quorum_available == 0
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 10s
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: The controller quorum is down
          description: No controller answers. No leader can be elected, and what Kafka says of brokers and ISRs is frozen.
          runbook_url: http://localhost:9308/runbooks/KafkaQuorumUnavailable

      - alert: KafkaLogDirOffline
        expr: |
          kafka_log_dir_offline == 1
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 30s
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: A disk of broker {{ $labels.broker }} has failed
          description: Broker {{ $labels.broker }} has taken {{ printf "%q" $labels.path }} offline, with every replica in it.
          runbook_url: http://localhost:9308/runbooks/KafkaLogDirOffline

      # Longer than transaction.max.timeout.ms, 15 minutes by default.
      - alert: KafkaTransactionHanging
        expr: |
          ((kafka_topic_stuck_transaction_partitions > 0) * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_stuck_transaction_partitions > 0)
          unless ignoring (owner) kafka_topic_ignored
        for: 20m
        keep_firing_for: 5m
        labels: {severity: warning, class: outage}
        annotations:
          summary: An open transaction holds back consumers
          description: >-
            {{ $value }} partition{{ if ne $value 1.0 }}s{{ end }} of {{ $labels.topic }}
            {{ if eq $value 1.0 }}has{{ else }}have{{ end }} a transaction that does not end.
            Consumers with read_committed cannot pass it.
          runbook_url: http://localhost:9308/runbooks/KafkaTransactionHanging

      - alert: KafkaISRShrunk
        expr: kafka_broker_out_of_sync_replicas > 0
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, class: outage}
        annotations:
          summary: Replicas on broker {{ $labels.broker }} stay out of sync
          description: >-
            {{ $value }} replica{{ if ne $value 1.0 }}s{{ end }} on broker {{ $labels.broker }}
            {{ if eq $value 1.0 }}is outside its{{ else }}are outside their{{ end }} ISR.
            {{- with query (printf "sort_desc(kafka_broker_topic_out_of_sync_replicas{broker=%q,job=%q,instance=%q,cluster=%q})" $labels.broker $labels.job $labels.instance $labels.cluster) }}
            Topics:{{ range $i, $topic := . }}{{ if $i }},{{ end }} {{ $topic.Labels.topic }} ({{ printf "%.0f" $topic.Value }}){{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaISRShrunk

      # Standing risks. A cluster of one broker has none that it could fix.

      - alert: KafkaISRFlapping
        expr: kafka_broker_isr_recent_episodes >= 3
        keep_firing_for: 10m
        labels: {severity: warning, class: risk}
        annotations:
          summary: Broker {{ $labels.broker }} keeps falling out of sync
          description: Replicas on broker {{ $labels.broker }} left their ISRs on {{ $value }} separate occasions in 30 minutes.
          runbook_url: http://localhost:9308/runbooks/KafkaISRFlapping

      - alert: KafkaInternalTopicLowReplication
        expr: |
          (kafka_topic_replication_factor{topic=~"__consumer_offsets|__transaction_state|__share_group_state"} * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_replication_factor{topic=~"__consumer_offsets|__transaction_state|__share_group_state"}) == 1
          and ignoring (topic, owner) count without (broker) (kafka_broker_replicas) > 1
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 2m
        keep_firing_for: 5m
        labels: {severity: critical, class: risk}
        annotations:
          summary: "{{ $labels.topic }} has a single replica"
          description: Partitions of {{ $labels.topic }} have one replica. Losing one broker halts every client that they coordinate.
          runbook_url: http://localhost:9308/runbooks/KafkaInternalTopicLowReplication

      - alert: KafkaInternalTopicLowReplication
        expr: |
          (kafka_topic_replication_factor{topic=~"__consumer_offsets|__transaction_state|__share_group_state"} * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_replication_factor{topic=~"__consumer_offsets|__transaction_state|__share_group_state"}) == 2
          and ignoring (topic, owner) count without (broker) (kafka_broker_replicas) > 2
        for: 2m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: "{{ $labels.topic }} has only two replicas"
          description: Partitions of {{ $labels.topic }} have two replicas, so one restart leaves a single copy.
          runbook_url: http://localhost:9308/runbooks/KafkaInternalTopicLowReplication

      - alert: KafkaInternalTopicConcentrated
        expr: |
          ((kafka_internal_topic_sole_replica_partitions > kafka_internal_topic_leader_partitions or kafka_internal_topic_leader_partitions)
          * ignoring (broker, owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_internal_topic_sole_replica_partitions > kafka_internal_topic_leader_partitions
          or ignoring (owner) kafka_internal_topic_leader_partitions)
          > ignoring (broker, owner) group_left ()
          1.5 * ceil(kafka_topic_partitions{topic=~"__consumer_offsets|__transaction_state|__share_group_state"}
          / ignoring (topic) group_left () count without (broker) (kafka_broker_replicas unless kafka_broker_up == 0)) + 1
        for: 15m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: "{{ $labels.topic }} is concentrated on broker {{ $labels.broker }}"
          description: Broker {{ $labels.broker }} leads or alone holds {{ $value }} partitions of {{ $labels.topic }}, far more than its share.
          runbook_url: http://localhost:9308/runbooks/KafkaInternalTopicConcentrated

      # Among a handful of partitions, uneven is normal: hence the floor of 10.
      - alert: KafkaLeadersSkewed
        expr: |
          (kafka_broker_leader_partitions - kafka_broker_expendable_leader_partitions or kafka_broker_leader_partitions) > 10
          > ignoring (broker) group_left ()
          1.5 * ceil(sum without (broker) (kafka_broker_leader_partitions - kafka_broker_expendable_leader_partitions or kafka_broker_leader_partitions)
          / count without (broker) (kafka_broker_replicas unless kafka_broker_up == 0)) + 1
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: Broker {{ $labels.broker }} leads far more than its share
          description: >-
            Broker {{ $labels.broker }} leads {{ $value }} partitions, over one and a half times an even share.
            {{- with query (printf "sort_desc(kafka_broker_topic_leader_partitions{broker=%q,job=%q,instance=%q,cluster=%q})" $labels.broker $labels.job $labels.instance $labels.cluster) }}
            Topics led most:{{ range $i, $topic := . }}{{ if $i }},{{ end }} {{ $topic.Labels.topic }} ({{ printf "%.0f" $topic.Value }}){{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaLeadersSkewed

      - alert: KafkaNoWriteHeadroom
        expr: |
          ((kafka_topic_min_insync_replicas > 1) * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_min_insync_replicas > 1)
          >= ignoring (owner) group_left () (kafka_topic_replication_factor > 1)
          unless ignoring (owner) kafka_topic_ignored
          unless ignoring (owner) kafka_topic_expendable
        for: 15m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: One restart stops acks=all writes
          description: "{{ $labels.topic }} needs {{ $value }} in-sync replicas, which is all that it has."
          runbook_url: http://localhost:9308/runbooks/KafkaNoWriteHeadroom

      - alert: KafkaUncleanElectionEnabled
        expr: |
          ((kafka_topic_unclean_leader_election_enabled == 1) * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_unclean_leader_election_enabled == 1)
          unless ignoring (owner) kafka_topic_replication_factor == 1
          unless ignoring (owner) kafka_topic_ignored
          unless ignoring (owner) kafka_topic_expendable
        for: 15m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: A failover can discard acknowledged records
          description: "{{ $labels.topic }} lets an out-of-sync replica become leader."
          runbook_url: http://localhost:9308/runbooks/KafkaUncleanElectionEnabled

      - alert: KafkaRackRisk
        expr: |
          (kafka_rack_loss_offline_partitions + kafka_rack_loss_unwritable_partitions > 0
          or kafka_rack_loss_offline_partitions > 0 or kafka_rack_loss_unwritable_partitions > 0)
          and ignoring (rack) count without (rack) (count without (broker) (kafka_broker_rack_info)) > 1
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: The cluster would not survive the loss of a rack
          description: >-
            Losing rack {{ printf "%q" $labels.rack }} would leave
            {{ $value }} partition{{ if ne $value 1.0 }}s{{ end }} offline or refusing acks=all.
            {{- with query (printf "sort_desc(kafka_rack_loss_topic_partitions{rack=%q,job=%q,instance=%q,cluster=%q})" $labels.rack $labels.job $labels.instance $labels.cluster) }}
            Topics hit most:{{ range $i, $topic := . }}{{ if $i }},{{ end }} {{ $topic.Labels.topic }} ({{ printf "%.0f" $topic.Value }}){{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaRackRisk

      - alert: KafkaQuorumAtRisk
        expr: kafka_quorum_spare_voters < 1 and kafka_quorum_voters > 1
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: The controller quorum is one failure from stopping
          description: Losing one more controller would freeze the cluster's metadata.
          runbook_url: http://localhost:9308/runbooks/KafkaQuorumAtRisk

      - alert: KafkaDiskFilling
        expr: kafka_log_dir_free_bytes / kafka_log_dir_capacity_bytes < 0.1
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: A disk of broker {{ $labels.broker }} is nearly full
          description: >-
            The volume of {{ printf "%q" $labels.path }} on broker {{ $labels.broker }} has {{ $value | humanizePercentage }} free.
            {{- with query (printf "sort_desc(kafka_broker_topic_size_bytes{broker=%q,job=%q,instance=%q,cluster=%q})" $labels.broker $labels.job $labels.instance $labels.cluster) }}
            The broker's largest topics:{{ range $i, $topic := . }}{{ if $i }},{{ end }} {{ $topic.Labels.topic }} ({{ $topic.Value | humanize1024 }}B){{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaDiskFilling

      # A compacted partition holds little more than its active segment of 100 MiB.
      - alert: KafkaCompactionStalled
        expr: |
          (kafka_internal_topic_largest_partition_bytes * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_internal_topic_largest_partition_bytes) > 2e9
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: "{{ $labels.topic }} is not being compacted"
          description: A partition of {{ $labels.topic }} has grown to {{ $value | humanize1024 }}B. Its next leader must read all of it before it can serve.
          runbook_url: http://localhost:9308/runbooks/KafkaCompactionStalled

      # Two weeks ahead, or in the last fifth of a short-lived certificate.
      - alert: KafkaCertificateExpiring
        expr: |
          kafka_tls_certificate_expiry_timestamp_seconds - time()
          < clamp_max((kafka_tls_certificate_expiry_timestamp_seconds - kafka_tls_certificate_start_timestamp_seconds) / 5, 14 * 86400)
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: A certificate is about to expire
          description: The certificate of {{ $labels.holder }} expires in {{ $value | humanizeDuration }}.
          runbook_url: http://localhost:9308/runbooks/KafkaCertificateExpiring

      - alert: KafkaReassignmentStuck
        expr: |
          ((kafka_topic_stuck_reassigning_partitions > 0) * ignoring (owner) group_left (owner) kafka_topic_owner_info
          or ignoring (owner) kafka_topic_stuck_reassigning_partitions > 0)
          unless ignoring (owner) kafka_topic_ignored
          unless ignoring (owner) kafka_topic_expendable
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: A reassignment makes no progress
          description: >-
            {{ $value }} partition{{ if ne $value 1.0 }}s{{ end }} of {{ $labels.topic }}
            {{ if eq $value 1.0 }}is{{ else }}are{{ end }} being moved to replicas that do not catch up.
          runbook_url: http://localhost:9308/runbooks/KafkaReassignmentStuck

      # Consumers. Lag in offsets says little, so these read time and progress.
      # A group's use of a topic is running, stopped (it was seen running) or idle.

      # Lag that has a known cause is left to the alert for that cause.
      - alert: KafkaConsumerLagging
        expr: |
          (kafka_consumergroup_overdue_seconds * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_overdue_seconds)
          unless ignoring (cause, owner) kafka_consumergroup_lag_cause_info
          unless ignoring (state, owner) kafka_consumergroup_topic_info{state!="running"}
          unless ignoring (topic, owner) kafka_consumergroup_judged_by_objective
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations: &lagging
          summary: A group is far behind
          description: >-
            {{ $position := printf "{consumergroup=%q,topic=%q,job=%q,instance=%q,cluster=%q}"
            $labels.consumergroup $labels.topic $labels.job $labels.instance $labels.cluster -}}
            The lag of {{ printf "%q" $labels.consumergroup }} on {{ $labels.topic }} is
            {{ if query (print "kafka_consumergroup_min_lag_seconds" $position) }}at least {{ end }}{{ $value | humanizeDuration }}.
            {{- range query (printf "kafka_consumergroup_max_lag_seconds{consumergroup=%q,job=%q,instance=%q,cluster=%q}"
            $labels.consumergroup $labels.job $labels.instance $labels.cluster) }} Its max_lag is {{ .Value | humanizeDuration }}.{{ end }}
            {{- with query (print "kafka_consumergroup_oldest_unread_offset" $position) }}{{ with index . 0 }}
            The oldest unread record is at offset {{ printf "%.0f" .Value }} of partition {{ .Labels.partition }}, which
            {{ if or .Labels.client_id .Labels.host }}client {{ printf "%q on host %q" .Labels.client_id .Labels.host }} holds.
            {{- else }}no member is known to hold.{{ end }}{{ end }}{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerLagging

      - alert: KafkaConsumerStalled
        expr: |
          ((kafka_consumergroup_stalled_partitions > 0) * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_stalled_partitions > 0)
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
          unless ignoring (topic, owner) kafka_consumergroup_judged_by_objective
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A running group is stuck
          description: >-
            {{ printf "%q" $labels.consumergroup }} has records to read in
            {{ $value }} partition{{ if ne $value 1.0 }}s{{ end }} of {{ $labels.topic }}, and commits nothing there.
            {{- with query (printf "kafka_consumergroup_oldest_unread_offset{consumergroup=%q,topic=%q,job=%q,instance=%q,cluster=%q}"
            $labels.consumergroup $labels.topic $labels.job $labels.instance $labels.cluster) }}{{ with index . 0 }}
            The oldest unread record is at offset {{ printf "%.0f" .Value }} of partition {{ .Labels.partition }}, which
            {{ if or .Labels.client_id .Labels.host }}client {{ printf "%q on host %q" .Labels.client_id .Labels.host }} holds.
            {{- else }}no member is known to hold.{{ end }}{{ end }}{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled

      - alert: KafkaConsumerStopped
        expr: |
          ((kafka_consumergroup_stopped_topics > 0) * ignoring (owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_stopped_topics > 0)
          unless ignoring (owner) kafka_consumergroup_ignored
          unless ignoring (owner) kafka_consumergroup_judged_by_objective
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A group has stopped with a backlog
          description: >-
            {{ printf "%q" $labels.consumergroup }} has unread records in
            {{ $value }} topic{{ if ne $value 1.0 }}s{{ end }} that it no longer reads.
            {{- $group := printf "consumergroup=%q,job=%q,instance=%q,cluster=%q" $labels.consumergroup $labels.job $labels.instance $labels.cluster }}
            {{- with query (printf "kafka_consumergroup_topic_info{state='stopped',%s}" $group) | sortByLabel "topic" }} It has stopped on
            {{- range $i, $topic := . }}{{ if lt $i 10 }}{{ if $i }},{{ end }} {{ $topic.Labels.topic }}
            {{- range query (printf "kafka_consumergroup_oldest_unread_offset{topic=%q,%s}" $topic.Labels.topic $group) }}
            at offset {{ printf "%.0f" .Value }} of partition {{ .Labels.partition }}{{ end }}{{ end }}{{ end }}
            {{- if gt (len .) 10 }} and more{{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerStopped

      # The same three for a group with an objective. That is a time already, so they wait no further.
      - alert: KafkaConsumerLagging
        expr: max without (reason, page) (kafka_consumergroup_missed_objective_seconds{reason="lagging",page="false"})
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer, threshold: policy}
        annotations: *lagging

      - alert: KafkaConsumerLagging
        expr: |
          max without (reason, page) (kafka_consumergroup_missed_objective_seconds{reason="lagging",page="true"})
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: consumer, threshold: policy}
        annotations: *lagging

      - alert: KafkaConsumerStalled
        expr: max without (reason, page) (kafka_consumergroup_missed_objective_seconds{reason="stalled",page="false"})
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer, threshold: policy}
        annotations: &stalled_past_objective
          summary: A running group is stuck
          description: >-
            {{ printf "%q" $labels.consumergroup }} got stuck in a partition of {{ $labels.topic }},
            and its lag of {{ $value | humanizeDuration }} is over its max_lag
            {{- range query (printf "kafka_consumergroup_max_lag_seconds{consumergroup=%q,job=%q,instance=%q,cluster=%q}"
            $labels.consumergroup $labels.job $labels.instance $labels.cluster) }} of {{ .Value | humanizeDuration }}{{ end }}.
            {{- with query (printf "kafka_consumergroup_oldest_unread_offset{consumergroup=%q,topic=%q,job=%q,instance=%q,cluster=%q}"
            $labels.consumergroup $labels.topic $labels.job $labels.instance $labels.cluster) }}{{ with index . 0 }}
            The oldest unread record is at offset {{ printf "%.0f" .Value }} of partition {{ .Labels.partition }}, which
            {{ if or .Labels.client_id .Labels.host }}client {{ printf "%q on host %q" .Labels.client_id .Labels.host }} holds.
            {{- else }}no member is known to hold.{{ end }}{{ end }}{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerStalled

      - alert: KafkaConsumerStalled
        expr: |
          max without (reason, page) (kafka_consumergroup_missed_objective_seconds{reason="stalled",page="true"})
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: consumer, threshold: policy}
        annotations: *stalled_past_objective

      - alert: KafkaConsumerStopped
        expr: max without (topic, reason, page) (kafka_consumergroup_missed_objective_seconds{reason="stopped",page="false"})
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer, threshold: policy}
        annotations: &stopped_past_objective
          summary: A group has stopped with a backlog
          description: >-
            {{ printf "%q" $labels.consumergroup }} stopped reading, and its lag of {{ $value | humanizeDuration }} is over its max_lag
            {{- range query (printf "kafka_consumergroup_max_lag_seconds{consumergroup=%q,job=%q,instance=%q,cluster=%q}"
            $labels.consumergroup $labels.job $labels.instance $labels.cluster) }} of {{ .Value | humanizeDuration }}{{ end }}.
            {{- $group := printf "consumergroup=%q,job=%q,instance=%q,cluster=%q" $labels.consumergroup $labels.job $labels.instance $labels.cluster }}
            {{- with query (printf "kafka_consumergroup_missed_objective_seconds{reason='stopped',%s}" $group) | sortByLabel "topic" }} It has stopped on
            {{- range $i, $topic := . }}{{ if lt $i 10 }}{{ if $i }},{{ end }} {{ $topic.Labels.topic }}
            {{- range query (printf "kafka_consumergroup_oldest_unread_offset{topic=%q,%s}" $topic.Labels.topic $group) }}
            at offset {{ printf "%.0f" .Value }} of partition {{ .Labels.partition }}{{ end }}{{ end }}{{ end }}
            {{- if gt (len .) 10 }} and more{{ end }}.{{ end }}
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerStopped

      - alert: KafkaConsumerStopped
        expr: |
          max without (topic, reason, page) (kafka_consumergroup_missed_objective_seconds{reason="stopped",page="true"})
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: consumer, threshold: policy}
        annotations: *stopped_past_objective

      - alert: KafkaTopicSilent
        expr: max without (page) (kafka_topic_overdue_silence_seconds{page="false"})
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations: &silent
          summary: A topic's producers have stopped
          description: Nothing has been written to {{ $labels.topic }} for {{ $value | humanizeDuration }}, which is over its max_silence.
          runbook_url: http://localhost:9308/runbooks/KafkaTopicSilent

      - alert: KafkaTopicSilent
        expr: |
          max without (page) (kafka_topic_overdue_silence_seconds{page="true"})
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: consumer}
        annotations: *silent

      - alert: KafkaPolicyNameMissing
        expr: kafka_consumergroup_missing == 1 or kafka_topic_missing == 1
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A group or topic that the policy names does not exist
          description: >-
            The policy names the {{ with $labels.topic }}topic {{ printf "%q" . }}{{ else }}group {{ printf "%q" $labels.consumergroup }}{{ end }},
            which does not exist or is hidden from the monitor.
          runbook_url: http://localhost:9308/runbooks/KafkaPolicyNameMissing

      # The youngest backlog is the likeliest to belong to something that should be running.
      - alert: KafkaIdleGroups
        expr: kafka_idle_groups > 0
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: Idle groups have a backlog
          description: >-
            {{ $value }} {{ if eq $value 1.0 }}group has a backlog in a topic that it has{{ else }}groups have a backlog in topics that they have{{ end }}
            not been seen to read
            {{- with query (printf "sort(kafka_idle_group_backlog_seconds{job=%q,instance=%q,cluster=%q})" $labels.job $labels.instance $labels.cluster) }}
            {{- if gt $value 1.0 }}. Youngest backlog first{{ end }}:
            {{- range $i, $group := . }}{{ if $i }},{{ end }} {{ printf "%q" $group.Labels.consumergroup }} on {{ $group.Labels.topic }} ({{ $group.Value | humanizeDuration }} or more){{ end }}
            {{- if gt $value 10.0 }} and more{{ end }}{{ end }}.
          runbook_url: http://localhost:9308/runbooks/KafkaIdleGroups

      - alert: KafkaConsumerNotCommitting
        expr: |
          ((kafka_consumergroup_not_committing == 1) * ignoring (owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_not_committing == 1)
          unless ignoring (owner) kafka_consumergroup_ignored
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A group has never committed
          description: '{{ printf "%q" $labels.consumergroup }} has members and records to read, but no committed offset. Its lag is unknown.'
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerNotCommitting

      - alert: KafkaConsumerOffsetOutOfRange
        expr: |
          ((kafka_consumergroup_out_of_range_partitions > 0) * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_out_of_range_partitions > 0)
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A commit is past the end of its log
          description: >-
            {{ printf "%q" $labels.consumergroup }} has committed past the end of
            {{ $value }} partition{{ if ne $value 1.0 }}s{{ end }} of {{ $labels.topic }}. It may skip records or read them again.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerOffsetOutOfRange

      - alert: KafkaConsumerLostRecords
        expr: |
          (kafka_consumergroup_last_loss_timestamp_seconds * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_last_loss_timestamp_seconds) > time() - 900
          and ignoring (state, owner) kafka_consumergroup_topic_info{state="running"}
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
          unless ignoring (consumergroup, owner) kafka_topic_expendable
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: consumer}
        annotations: &lost_records
          summary: A running group has lost records
          description: Kafka deleted records of {{ $labels.topic }} that {{ printf "%q" $labels.consumergroup }} had not committed.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerLostRecords

      - alert: KafkaConsumerLostRecords
        expr: |
          (kafka_consumergroup_last_loss_timestamp_seconds * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_last_loss_timestamp_seconds) > time() - 900
          and ignoring (state, owner) kafka_consumergroup_topic_info{state="stopped"}
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A stopped group has lost records
          description: Kafka deleted records of {{ $labels.topic }} that {{ printf "%q" $labels.consumergroup }} had not committed.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerLostRecords

      - alert: KafkaConsumerLostRecords
        expr: |
          (kafka_consumergroup_last_loss_timestamp_seconds * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_last_loss_timestamp_seconds) > time() - 900
          and ignoring (state, owner) kafka_consumergroup_topic_info{state="running"}
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
          and ignoring (consumergroup, owner) kafka_topic_expendable
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer, expendable: "true"}
        annotations: *lost_records

      # A new group that reads from the beginning is near the limit too, but gains on it.
      - alert: KafkaConsumerNearDataLoss
        expr: |
          (kafka_consumergroup_near_data_loss_ratio * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_near_data_loss_ratio)
          unless ignoring (owner) kafka_consumergroup_catching_up
          and ignoring (state, owner) kafka_consumergroup_topic_info{state="running"}
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
          unless ignoring (consumergroup, owner) kafka_topic_expendable
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 2m
        keep_firing_for: 5m
        labels: {severity: critical, class: consumer}
        annotations: &near_data_loss
          summary: A running group is about to lose records
          description: The backlog of {{ printf "%q" $labels.consumergroup }} on {{ $labels.topic }} is {{ $value | humanizePercentage }} of the way to being deleted.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerNearDataLoss

      - alert: KafkaConsumerNearDataLoss
        expr: |
          (kafka_consumergroup_near_data_loss_ratio * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_near_data_loss_ratio)
          unless ignoring (owner) kafka_consumergroup_catching_up
          and ignoring (state, owner) kafka_consumergroup_topic_info{state="stopped"}
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
        for: 2m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A stopped group is about to lose records
          description: The backlog of {{ printf "%q" $labels.consumergroup }} on {{ $labels.topic }} is {{ $value | humanizePercentage }} of the way to being deleted.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerNearDataLoss

      - alert: KafkaConsumerNearDataLoss
        expr: |
          (kafka_consumergroup_near_data_loss_ratio * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_near_data_loss_ratio)
          unless ignoring (owner) kafka_consumergroup_catching_up
          and ignoring (state, owner) kafka_consumergroup_topic_info{state="running"}
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
          and ignoring (consumergroup, owner) kafka_topic_expendable
        for: 2m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer, expendable: "true"}
        annotations: *near_data_loss

      - alert: KafkaConsumerOffsetsExpiring
        expr: |
          (kafka_consumergroup_offsets_retention_start_timestamp_seconds * ignoring (owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_offsets_retention_start_timestamp_seconds)
          < ignoring (consumergroup, owner) group_left () time() - 0.85 * kafka_offsets_retention_seconds
          unless ignoring (owner) kafka_consumergroup_ignored
        for: 1m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A group's commits are about to expire
          description: >-
            {{ printf "%q" $labels.consumergroup }} has no members, and a commit that has used most of offsets.retention.minutes.
            After that Kafka forgets its position.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerOffsetsExpiring

      - alert: KafkaConsumerRewound
        expr: |
          (kafka_consumergroup_last_rewind_timestamp_seconds * ignoring (topic, owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_last_rewind_timestamp_seconds) > time() - 900
          unless ignoring (topic, owner) kafka_consumergroup_ignored
          unless ignoring (consumergroup, owner) kafka_topic_ignored
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A group's offsets were rewound
          description: A commit of {{ printf "%q" $labels.consumergroup }} on {{ $labels.topic }} went backwards, so records are being read again.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerRewound

      - alert: KafkaConsumerRebalancing
        expr: |
          ((kafka_consumergroup_rebalancing == 1) * ignoring (owner) group_left (owner) kafka_consumergroup_owner_info
          or ignoring (owner) kafka_consumergroup_rebalancing == 1)
          unless ignoring (owner) kafka_consumergroup_ignored
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: consumer}
        annotations:
          summary: A group keeps rebalancing
          description: The members of {{ printf "%q" $labels.consumergroup }} have kept changing for longer than a deploy takes.
          runbook_url: http://localhost:9308/runbooks/KafkaConsumerRebalancing

      # The probe, where it is enabled.

      - alert: KafkaProbeDeliveryFailing
        expr: |
          kafka_probe_delivery_success == 0
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 30s
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: Producers are giving up on records
          description: The probe's records for the partition of broker {{ $labels.broker }} fail after all their retries.
          runbook_url: http://localhost:9308/runbooks/KafkaProbeDeliveryFailing

      - alert: KafkaProbeCommitFailing
        expr: |
          kafka_probe_commit_success == 0
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        for: 30s
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: Groups cannot commit
          description: The probe cannot commit an offset for a group that broker {{ $labels.broker }} should coordinate.
          runbook_url: http://localhost:9308/runbooks/KafkaProbeCommitFailing

      - alert: KafkaProbeRecordsLost
        expr: |
          kafka_probe_recent_loss == 1
          unless on (job, instance, cluster) instance:kafka_up:cut_off
        keep_firing_for: 5m
        labels: {severity: critical, class: outage}
        annotations:
          summary: Acknowledged records were lost
          description: Records that were acknowledged on the partition of broker {{ $labels.broker }} never arrived.
          runbook_url: http://localhost:9308/runbooks/KafkaProbeRecordsLost

      - alert: KafkaProbeDeliveryBudgetLow
        expr: kafka_probe_recent_budget_used_ratio > 0.6
        keep_firing_for: 5m
        labels: {severity: warning, class: risk}
        annotations:
          summary: An outage used most of the producers' delivery timeout or retries
          description: A record for the partition of broker {{ $labels.broker }} needed {{ $value | humanizePercentage }} of its delivery timeout or its retries.
          runbook_url: http://localhost:9308/runbooks/KafkaProbeDeliveryBudgetLow

      # The monitor itself.

      - alert: KafkaLookoutDown
        expr: |
          (up{job="kafka-lookout"} == 0 unless on (cluster) up{job="kafka-lookout",cluster!=""} == 1)
          or absent(up{job="kafka-lookout"})
        for: 2m
        keep_firing_for: 2m
        labels: {severity: critical, class: monitor}
        annotations:
          summary: Nothing watches Kafka
          description: Prometheus cannot scrape any kafka-lookout{{ with $labels.cluster }} of cluster {{ . }}{{ end }}, so no other Kafka alert can fire.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutDown

      - alert: KafkaLookoutDown
        expr: up{job="kafka-lookout"} == 0 and on (cluster) up{job="kafka-lookout",cluster!=""} == 1
        for: 10m
        labels: {severity: warning, class: monitor}
        annotations:
          summary: A spare monitor is down
          description: Prometheus cannot scrape {{ $labels.instance }}. Another kafka-lookout still watches cluster {{ $labels.cluster }}.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutDown

      - alert: KafkaLookoutAlertingFailing
        expr: kafka_lookout_rule_evaluation_success == 0
        for: 2m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, step: rules}
        annotations:
          summary: A rule of the daemon fails
          description: The daemon cannot evaluate a rule, so that rule raises and resolves nothing. Its log and status page name it.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutAlertingFailing

      - alert: KafkaLookoutAlertingFailing
        expr: time() - kafka_lookout_rule_evaluation_timestamp_seconds > 300
        for: 2m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, step: evaluation}
        annotations:
          summary: The daemon has stopped evaluating its rules
          description: The daemon's last evaluation ended {{ $value | humanizeDuration }} ago, so it sends no new alert.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutAlertingFailing

      - alert: KafkaLookoutAlertingFailing
        expr: kafka_lookout_alertmanager_push_success == 0
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, step: push}
        annotations:
          summary: An Alertmanager does not take the daemon's alerts
          description: Pushes to {{ $labels.alertmanager }} fail or are refused. The daemon's log and status page say why.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutAlertingFailing

      - alert: KafkaLookoutStateFailing
        expr: kafka_lookout_state_success == 0
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor}
        annotations:
          summary: The daemon cannot keep its state
          description: Its state directory cannot be written, or held a file that it could not read. It runs on, and its log says why.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutStateFailing

      - alert: KafkaPolicyRefused
        expr: kafka_lookout_policy_load_success == 0
        for: 1m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor}
        annotations:
          summary: The policy file is refused
          description: An older policy stays in force, and the daemon would not start again. Its log and status page give the line.
          runbook_url: http://localhost:9308/runbooks/KafkaPolicyRefused

      - alert: KafkaPolicyEntryUnused
        expr: kafka_lookout_policy_unused_entry_info
        for: 1m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor}
        annotations:
          summary: An entry of the policy can never take effect
          description: Under {{ $labels.section }}, the entry {{ $labels.match }} {{ $labels.reason }}.
          runbook_url: http://localhost:9308/runbooks/KafkaPolicyEntryUnused

      - alert: KafkaLookoutBlind
        expr: instance:kafka_up:cut_off
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, source: cluster}
        annotations:
          summary: One monitor is cut off from Kafka
          description: No broker answers {{ $labels.instance }}, while another kafka-lookout still sees cluster {{ $labels.cluster }}.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

      - alert: KafkaLookoutBlind
        expr: kafka_lookout_poll_success == 0 unless ignoring (source) kafka_up == 0
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor}
        annotations:
          summary: The monitor cannot read {{ $labels.source }}
          description: Polls of {{ $labels.source }} fail or are denied. What they could not read is unknown, and raises no alert.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

      - alert: KafkaLookoutBlind
        expr: kafka_lookout_internal_topics_hidden == 1
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, source: internal_topics}
        annotations:
          summary: The monitor cannot see the internal topics
          description: There are consumer groups, but __consumer_offsets is hidden. Its replication and the coordinators are unknown.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

      - alert: KafkaLookoutBlind
        expr: kafka_lookout_unknown_waits > 0
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, source: lag_seconds}
        annotations:
          summary: The monitor cannot measure some lag in seconds
          description: >-
            Lag in seconds is unknown for {{ $value }} group-topic {{ if eq $value 1.0 }}pair, so it raises{{ else }}pairs, so they raise{{ end }}
            no lag or data-loss alert.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

      - alert: KafkaLookoutBlind
        expr: count without (consumergroup, topic) (kafka_consumergroup_unverified_partitions)
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, source: backlogs}
        annotations:
          summary: The monitor cannot tell whether some groups are stuck
          description: >-
            {{ $value }} short {{ if eq $value 1.0 }}backlog stands still, and{{ else }}backlogs stand still, and{{ end }}
            may hold records or only transaction markers
            {{- with query (printf "kafka_consumergroup_unverified_partitions{job=%q,instance=%q,cluster=%q}" $labels.job $labels.instance $labels.cluster)
            | sortByLabel "topic" | sortByLabel "consumergroup" }}:
            {{- range $i, $position := . }}{{ if lt $i 10 }}{{ if $i }},{{ end }} {{ printf "%q" $position.Labels.consumergroup }} on {{ $position.Labels.topic }}{{ end }}{{ end }}
            {{- if gt (len .) 10 }} and more{{ end }}{{ end }}.
            Grant the monitor the Read ACL on the topics, so that it can look.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

      - alert: KafkaLookoutBlind
        expr: count without (consumergroup, topic) (kafka_consumergroup_unknown_start_partitions)
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, source: first_commits}
        annotations:
          summary: The monitor cannot tell whether some groups hang before their first commit
          description: >-
            Members hold partitions that have records and no commit. They either began after those records, or hang on one
            {{- with query (printf "kafka_consumergroup_unknown_start_partitions{job=%q,instance=%q,cluster=%q}" $labels.job $labels.instance $labels.cluster)
            | sortByLabel "topic" | sortByLabel "consumergroup" }}:
            {{- range $i, $position := . }}{{ if lt $i 10 }}{{ if $i }},{{ end }} {{ printf "%q" $position.Labels.consumergroup }} on {{ $position.Labels.topic }}{{ end }}{{ end }}
            {{- if gt (len .) 10 }} and more{{ end }}{{ end }}.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

      - alert: KafkaLookoutBlind
        expr: kafka_probe_running == 0 unless kafka_up == 0
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning, class: monitor, source: probe}
        annotations:
          summary: The probe is enabled but does not run
          description: The probe lacks its topic or an ACL. The daemon's log says which.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutBlind

      - alert: KafkaLookoutHeartbeat
        expr: vector(1)
        labels: {severity: none, class: monitor}
        annotations:
          summary: Kafka alerting works
          description: This always fires. Send it to a dead man's switch, which pages when it stops.
          runbook_url: http://localhost:9308/runbooks/KafkaLookoutHeartbeat
