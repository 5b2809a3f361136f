{{- with include "lookout.policies" . | fromJson }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "lookout.name" $ }}-policy
  labels:
    {{- include "lookout.selector" $ | nindent 4 }}
data:
  {{- range . }}
  {{ .file }}: {{ ternary .policy (toYaml .policy) (kindIs "string" .policy) | quote }}
  {{- end }}
{{- end }}
