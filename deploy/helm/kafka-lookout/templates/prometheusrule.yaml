{{- if .Values.prometheusRule.enabled }}
{{- $base := .Values.env.LOOKOUT_EXTERNAL_URL | default "http://localhost:9308" | trimSuffix "/" }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "lookout.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- .Files.Get "files/rules.yml" | replace "http://localhost:9308" $base | nindent 2 }}
{{- end }}
