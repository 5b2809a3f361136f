{{- /* It is empty unless the values change the rules. */}}
{{- define "lookout.changesRules" -}}
{{- if or (.Values.alerts).labels (.Values.alerts).disabled }}true{{ end }}
{{- end }}

{{- /* The rule file, with its runbook links, alerts.labels and alerts.disabled. */}}
{{- define "lookout.rules" -}}
{{- $base := .Values.env.LOOKOUT_EXTERNAL_URL | default "http://localhost:9308" | trimSuffix "/" }}
{{- $file := .Files.Get "files/rules.yml" | replace "http://localhost:9308" $base | fromYaml }}
{{- with $file.Error }}
  {{- fail (printf "files/rules.yml: %s" .) }}
{{- end }}

{{- $disabled := (.Values.alerts).disabled | default list }}
{{- if not (kindIs "slice" $disabled) }}
  {{- fail (printf "alerts.disabled must be a list, such as [%v]" $disabled) }}
{{- end }}

{{- $labels := dict }}
{{- range $name, $value := (.Values.alerts).labels }}
  {{- $_ := set $labels $name (include "lookout.text" $value) }}
{{- end }}
{{- include "lookout.checkAlertLabels" (list $file $labels) }}

{{- $unknown := $disabled }}
{{- range $group := $file.groups }}
  {{- $kept := list }}
  {{- range $rule := $group.rules }}
    {{- if $rule.alert }}
      {{- $unknown = without $unknown $rule.alert }}
      {{- $_ := set $rule "labels" (merge dict $rule.labels $labels) }}
    {{- end }}
    {{- if or $rule.record (not (has $rule.alert $disabled)) }}
      {{- $kept = append $kept $rule }}
    {{- end }}
  {{- end }}
  {{- $_ := set $group "rules" $kept }}
{{- end }}
{{- with $unknown }}
  {{- fail (printf "alerts.disabled: no alert is named %s. docs/alerts.md lists them" (join " or " .)) }}
{{- end }}

{{- toYaml $file }}
{{- end }}

{{- /*
Takes the rule file and the labels to add.
A rule's label replaces the series' own, which would misroute alerts or make two of them one.
*/}}
{{- define "lookout.checkAlertLabels" -}}
{{- $ofRules := list "alertname" }}
{{- range (index . 0).groups }}
  {{- range .rules }}
    {{- $ofRules = concat $ofRules (keys (.labels | default dict)) }}
  {{- end }}
{{- end }}
{{- $ofTargets := list "cluster" "job" "instance" "alertmanager" }}
{{- $ofGroups := list "owner" "consumergroup" "topic" "partition" "state" "cause" }}
{{- $ofBrokers := list "broker" "rack" "path" "voter" "holder" }}
{{- $ofPolicy := list "page" "reason" "section" "match" }}

{{- $taken := list }}
{{- range keys (index . 1) | sortAlpha }}
  {{- if or (hasPrefix "__" .) (not (regexMatch "^[a-zA-Z_][a-zA-Z0-9_]*$" .)) }}
    {{- fail (printf "alerts.labels: %q is not a Prometheus label name" .) }}
  {{- end }}
  {{- if has . (concat $ofRules $ofTargets $ofGroups $ofBrokers $ofPolicy) }}
    {{- $taken = append $taken . }}
  {{- end }}
{{- end }}
{{- with $taken }}
  {{- fail (printf "alerts.labels would replace what alerts already carry: %s" (join ", " .)) }}
{{- end }}
{{- end }}
