# Three brokers and the whole monitoring stack. docs/deployment.md replays the outage on it.
name: kafka-lookout

x-kafka-environment: &kafka-environment
  CLUSTER_ID: bG9va291dC1jb21wb3NlMQ
  KAFKA_CONTROLLER_QUORUM_VOTERS: 100@controller:9093
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
  KAFKA_HEAP_OPTS: -Xmx512m

x-broker-environment: &broker-environment
  <<: *kafka-environment
  KAFKA_PROCESS_ROLES: broker
  KAFKA_LISTENERS: PLAINTEXT://:9092
  # The mistake that this stack is here to show, as in Kafka's sample configuration.
  KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"

services:
  controller:
    image: &kafka apache/kafka:4.4.0
    environment:
      <<: *kafka-environment
      KAFKA_NODE_ID: "100"
      KAFKA_PROCESS_ROLES: controller
      KAFKA_LISTENERS: CONTROLLER://:9093
  kafka-1:
    image: *kafka
    environment: {<<: *broker-environment, KAFKA_NODE_ID: "1", KAFKA_BROKER_RACK: a, KAFKA_ADVERTISED_LISTENERS: "PLAINTEXT://kafka-1:9092"}
  kafka-2:
    image: *kafka
    environment: {<<: *broker-environment, KAFKA_NODE_ID: "2", KAFKA_BROKER_RACK: b, KAFKA_ADVERTISED_LISTENERS: "PLAINTEXT://kafka-2:9092"}
  kafka-3:
    image: *kafka
    environment: {<<: *broker-environment, KAFKA_NODE_ID: "3", KAFKA_BROKER_RACK: c, KAFKA_ADVERTISED_LISTENERS: "PLAINTEXT://kafka-3:9092"}

  traffic:
    image: *kafka
    restart: unless-stopped
    environment:
      KAFKA_HEAP_OPTS: -Xmx128m
    entrypoint: [sh, -ec]
    command:
      - |
        PATH=/opt/kafka/bin:$$PATH
        brokers=kafka-1:9092,kafka-2:9092,kafka-3:9092
        kafka-topics.sh --bootstrap-server $$brokers --create --if-not-exists --topic orders --partitions 6 --replication-factor 3 --config min.insync.replicas=2
        for group in billing shipping fraud-check; do
          kafka-verifiable-consumer.sh --bootstrap-server $$brokers --topic orders --group-id $$group >/dev/null &
        done
        kafka-verifiable-producer.sh --bootstrap-server $$brokers --topic orders --throughput 20 >/dev/null

  # Prometheus and Alertmanager share this service's network, so that the files
  # one directory up, which say localhost, work unchanged.
  lookout:
    build: ../..
    environment:
      LOOKOUT_BROKERS: kafka-1:9092,kafka-2:9092,kafka-3:9092
      LOOKOUT_EXTERNAL_URL: http://localhost:9308
    ports: ["127.0.0.1:9308:9308", "127.0.0.1:9090:9090", "127.0.0.1:9093:9093"]
    volumes:
      - state:/var/lib/kafka-lookout

  prometheus:
    image: prom/prometheus:v3.5.0
    network_mode: service:lookout
    command: [--config.file=/lookout/deploy/prometheus.yml, --storage.tsdb.path=/prometheus]
    volumes:
      - ../prometheus.yml:/lookout/deploy/prometheus.yml:ro
      - ../../alerts/rules.yml:/lookout/alerts/rules.yml:ro

  alertmanager:
    image: prom/alertmanager:v0.28.1
    network_mode: service:lookout
    volumes:
      - ../alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/cluster.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/lookout.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/lookout.yml:ro
      - ../../dashboards:/dashboards:ro

volumes:
  state: {}
