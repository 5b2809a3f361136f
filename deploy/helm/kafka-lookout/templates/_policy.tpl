{{- /* The policies that are not empty, as JSON. Each is under the variable that names its file. */}}
{{- define "lookout.policies" -}}
{{- $policies := dict }}
{{- with .Values.policy }}
  {{- $_ := set $policies "LOOKOUT_POLICY_FILE" (dict "file" "policy.yml" "policy" .) }}
{{- end }}
{{- range $cluster, $policy := .Values.clusterPolicies }}
  {{- if not (hasKey ($.Values.clusters | default dict) $cluster) }}
    {{- fail (printf "clusterPolicies: %s is not one of clusters" $cluster) }}
  {{- end }}
  {{- if $policy }}
    {{- $variable := printf "%s_POLICY_FILE" (include "lookout.prefix" $cluster) }}
    {{- $_ := set $policies $variable (dict "file" (printf "policy-%s.yml" $cluster) "policy" $policy) }}
  {{- end }}
{{- end }}
{{- toJson $policies }}
{{- end }}
