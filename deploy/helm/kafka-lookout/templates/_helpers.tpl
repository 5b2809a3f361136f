{{- define "lookout.name" -}}
{{ ternary .Release.Name (printf "%s-kafka-lookout" .Release.Name) (contains "kafka-lookout" .Release.Name) | trunc 50 | trimSuffix "-" }}
{{- end }}

{{- define "lookout.selector" -}}
app.kubernetes.io/name: kafka-lookout
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- /* Takes the root and extra labels. */}}
{{- define "lookout.metadata" -}}
{{- $root := index . 0 -}}
name: {{ include "lookout.name" $root }}
labels:
  {{- include "lookout.selector" $root | nindent 2 }}
  {{- range $name, $value := index . 1 }}
  {{ $name }}: {{ $value | quote }}
  {{- end }}
{{- end }}
