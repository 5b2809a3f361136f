apiVersion: v2
name: kafka-lookout
description: A Prometheus exporter and alerting service for Apache Kafka
type: application
version: 0.1.0
appVersion: v0.1.0
