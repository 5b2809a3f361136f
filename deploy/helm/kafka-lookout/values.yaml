image:
  # Build it from the Dockerfile, and push it where your cluster can pull it.
  repository: kafka-lookout
  tag: "" # The chart's appVersion.
  pullSecrets: []

# Alerts are grouped by cluster and class, so two replicas give one page.
replicas: 1

# The bootstrap list. Leave it empty only with `clusters`.
brokers: ""
# The `cluster` label on its metrics.
clusterName: main
# Several clusters in one process, as name: bootstrap list.
clusters: {}

# Other settings, such as LOOKOUT_PROBE_ENABLED: "true". Secrets do not belong here.
env: {}
# Secrets by reference, such as LOOKOUT_SASL_PASSWORD: {name: kafka-user, key: password}.
secretEnv: {}
# Secrets to mount at /secrets/NAME, for certificates and client.properties.
secretMounts: []

serviceAccountName: ""
podAnnotations: {}
nodeSelector: {}
tolerations: []
resources:
  requests: {cpu: 20m, memory: 128Mi}
  limits: {memory: 512Mi}

# For the Prometheus Operator. `labels` must match its selectors.
serviceMonitor:
  enabled: false
  labels: {}
  # More for each endpoint, such as the scheme, tlsConfig and basicAuth that LOOKOUT_WEB_CONFIG_FILE calls for.
  endpoint: {}
prometheusRule: {enabled: false, labels: {}}
# For Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
