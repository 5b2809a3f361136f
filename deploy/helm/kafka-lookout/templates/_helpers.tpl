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
  {{ $name }}: {{ include "lookout.text" $value | quote }}
  {{- end }}
{{- end }}

{{- /* A scalar as it was typed. Helm reads every number as a float, which would print as 2.147483647e+09. */}}
{{- define "lookout.text" -}}
{{- if kindIs "float64" . }}
  {{- if gt (maxf . (mulf . -1)) 9007199254740991.0 }}
    {{- fail (printf "Put the number near %v in quotes: Helm has rounded it" .) }}
  {{- end }}
  {{- toJson . }}
{{- else if not (kindIs "invalid" .) }}
  {{- . }}
{{- end }}
{{- end }}

{{- /* Takes the root and a variable's name. It is empty unless the values set that variable. */}}
{{- define "lookout.isSet" -}}
{{- $values := (index . 0).Values }}
{{- $name := index . 1 }}
{{- if or (get ($values.env | default dict) $name) (get ($values.secretEnv | default dict) $name) }}true{{ end }}
{{- end }}

{{- /* Takes a cluster's name, and gives the start of its variables' names. */}}
{{- define "lookout.prefix" -}}
LOOKOUT_{{ . | upper | replace "-" "_" }}
{{- end }}
