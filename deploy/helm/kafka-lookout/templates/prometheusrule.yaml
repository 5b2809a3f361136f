{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "lookout.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- include "lookout.rules" . | nindent 2 }}
{{- end }}
