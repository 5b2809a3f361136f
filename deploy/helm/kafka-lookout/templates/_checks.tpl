{{- /* Refuses values that would be ignored, or would leave Kafka unwatched. */}}
{{- define "lookout.check" -}}
{{- if not (.Values.persistence).size }}
  {{- fail "persistence.size is not set. To upgrade, use --reset-then-reuse-values in place of --reuse-values" }}
{{- end }}

{{- $daemonSends := include "lookout.isSet" (list . "LOOKOUT_ALERTMANAGER_URLS") }}
{{- if and $daemonSends .Values.prometheusRule.enabled }}
  {{- fail "Choose one sender of alerts: prometheusRule.enabled or LOOKOUT_ALERTMANAGER_URLS" }}
{{- end }}
{{- if and (include "lookout.changesRules" .) (not $daemonSends) (not .Values.prometheusRule.enabled) }}
  {{- fail "alerts cannot reach rules that you load: set prometheusRule.enabled or LOOKOUT_ALERTMANAGER_URLS" }}
{{- end }}

{{- if and .Values.persistence.enabled (not .Values.persistence.storageClass) }}
  {{- include "the look-up of the default storage class, which setting persistence.storageClass skips" . }}
{{- end }}
{{- end }}

{{- /* Helm shows this name to a user who may not list storage classes. Without a cluster, a look-up is empty. */}}
{{- define "the look-up of the default storage class, which setting persistence.storageClass skips" -}}
{{- $classes := lookup "storage.k8s.io/v1" "StorageClass" "" "" }}
{{- $names := list }}
{{- $hasDefault := false }}
{{- range $classes.items }}
  {{- $names = append $names .metadata.name }}
  {{- range $annotation, $value := .metadata.annotations }}
    {{- if and (hasSuffix "kubernetes.io/is-default-class" $annotation) (eq $value "true") }}
      {{- $hasDefault = true }}
    {{- end }}
  {{- end }}
{{- end }}

{{- if and $classes (not $hasDefault) }}
  {{- /* A StatefulSet that exists has its volumes, and may not change their class. */}}
  {{- if not (lookup "apps/v1" "StatefulSet" .Release.Namespace (include "lookout.name" .)) }}
    {{- $problem := "There is no default storage class, so the pod would stay Pending." }}
    {{- $advice := "Set persistence.storageClass (the cluster has: %s), or persistence.enabled=false" }}
    {{- fail (cat $problem (printf $advice (join ", " $names | default "none"))) }}
  {{- end }}
{{- end }}
{{- end }}
