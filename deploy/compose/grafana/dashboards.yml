apiVersion: 1
providers:
  - {name: kafka-lookout, type: file, options: {path: /dashboards}}
