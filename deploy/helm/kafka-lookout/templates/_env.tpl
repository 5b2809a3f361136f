{{- /* The container's variables. */}}
{{- define "lookout.env" -}}
{{- /* The volume's root belongs to root, so the daemon makes a private directory in it. */}}
{{- $variables := dict "LOOKOUT_STATE_DIR" "/var/lib/kafka-lookout/state" }}
{{- if .Values.clusters }}
  {{- $_ := set $variables "LOOKOUT_CLUSTERS" (keys .Values.clusters | sortAlpha | join ",") }}
  {{- range $name, $brokers := .Values.clusters }}
    {{- $_ := set $variables (printf "%s_BROKERS" (include "lookout.prefix" $name)) $brokers }}
  {{- end }}
{{- else }}
  {{- $_ := set $variables "LOOKOUT_BROKERS" (required "Set brokers to the bootstrap list" .Values.brokers) }}
  {{- $_ := set $variables "LOOKOUT_ALERT_LABELS" (printf "cluster:%s" (include "lookout.text" .Values.clusterName)) }}
{{- end }}

{{- $files := dict }}
{{- range $name, $policy := include "lookout.policies" . | fromJson }}
  {{- $_ := set $files $name (printf "/etc/kafka-lookout/policy/%s" $policy.file) }}
{{- end }}
{{- if include "lookout.changesRules" . }}
  {{- $_ := set $files "LOOKOUT_RULES_FILE" "/etc/kafka-lookout/rules/rules.yml" }}
{{- end }}
{{- range $name, $path := $files }}
  {{- if include "lookout.isSet" (list $ $name) }}
    {{- fail (printf "%s would hide what policy, clusterPolicies or alerts sets: choose one" $name) }}
  {{- end }}
  {{- $_ := set $variables $name $path }}
{{- end }}

{{- range $name, $value := .Values.env }}
  {{- $text := include "lookout.text" $value }}
  {{- if $text }}
    {{- $_ := set $variables $name $text }}
  {{- end }}
{{- end }}

{{- range $name, $value := $variables }}
{{- if not (hasKey ($.Values.secretEnv | default dict) $name) }}
- {name: {{ $name }}, value: {{ quote $value }}}
{{- end }}
{{- end }}
{{- range $name, $reference := .Values.secretEnv }}
- {name: {{ $name }}, valueFrom: {secretKeyRef: {{ toJson $reference }}}}
{{- end }}
{{- end }}
