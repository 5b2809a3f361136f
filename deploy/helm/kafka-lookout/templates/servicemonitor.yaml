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
    {{- range keys .Values.clusters | sortAlpha | default (list (include "lookout.text" .Values.clusterName)) }}
      {{- $given := deepCopy ($.Values.serviceMonitor.endpoint | default dict) }}
      {{- $endpoint := merge $given (dict "port" "http" "interval" "10s") }}
      {{- if $.Values.clusters }}
        {{- $_ := set $endpoint "params" (set ($endpoint.params | default dict) "cluster" (list .)) }}
      {{- end }}
      {{- $setCluster := dict "action" "replace" "targetLabel" "cluster" "replacement" . }}
      {{- $_ := set $endpoint "relabelings" (append ($endpoint.relabelings | default list) $setCluster) }}
      {{- toYaml (list $endpoint) | nindent 4 }}
    {{- end }}
{{- end }}
