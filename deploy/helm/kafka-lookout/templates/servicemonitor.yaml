{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "lookout.metadata" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  # Its value is the job name that KafkaLookoutDown looks for.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "lookout.selector" . | nindent 6 }}
  endpoints:
    {{- range keys .Values.clusters | sortAlpha | default (list .Values.clusterName) }}
    - port: http
      interval: 10s
      {{- with $.Values.serviceMonitor.endpoint }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      {{- if $.Values.clusters }}
      params: {cluster: [{{ quote . }}]}
      {{- end }}
      relabelings: [{action: replace, targetLabel: cluster, replacement: {{ quote . }}}]
    {{- end }}
{{- end }}
