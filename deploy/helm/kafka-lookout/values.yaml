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

# The policy file, as YAML or as text (--set-file policy=policy.yml). An edit is reloaded without a restart.
#   policy:
#     groups: [{match: payments-.*, owner: payments, max_lag: 60s}]
policy:
# For some of `clusters`, as name: policy. It takes the place of the one above.
clusterPolicies: {}

# Changes to the alert rules, whether Prometheus or the daemon sends the alerts.
alerts:
  # More labels on every alert, such as team: data. One that alerts already carry is refused.
  labels: {}
  # Alerts to switch off, such as KafkaLeadersSkewed.
  disabled: []

# Where each replica remembers alerts and the groups' positions.
persistence:
  # true: a StatefulSet, with a volume for each replica. false: a Deployment, whose state ends with the pod.
  enabled: true
  # Past positions take up to 200 MB for each cluster.
  size: 2Gi
  # Empty for the default class, or "-" for a volume that you made without a class.
  storageClass: ""

# Other settings, such as LOOKOUT_PROBE_ENABLED: "true". Quote a version. Secrets do not belong here.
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
  # Its relabelings run before the one that sets `cluster`.
  endpoint: {}
prometheusRule: {enabled: false, labels: {}}
# For Grafana's dashboard sidecar.
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}
