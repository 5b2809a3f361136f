{{- if .Values.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "lookout.metadata" (list . .Values.dashboards.labels) | nindent 2 }}
data:
  {{- range $path, $_ := .Files.Glob "files/*.json" }}
  kafka-lookout-{{ base $path }}: {{ $.Files.Get $path | quote }}
  {{- end }}
{{- end }}
