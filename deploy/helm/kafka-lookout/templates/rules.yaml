{{- /* The daemon gets them under Prometheus too, so that its pages show the same alerts. */}}
{{- if include "lookout.changesRules" . }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lookout.name" . }}-rules
  labels:
    {{- include "lookout.selector" . | nindent 4 }}
data:
  rules.yml: |
    {{- include "lookout.rules" . | nindent 4 }}
{{- end }}
