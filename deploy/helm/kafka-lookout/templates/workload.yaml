{{- include "lookout.check" . }}
{{- $persistent := .Values.persistence.enabled }}
{{- $policies := include "lookout.policies" . | fromJson }}
{{- $changesRules := include "lookout.changesRules" . }}

{{- /* The daemon reloads a policy by itself, but its rules only on SIGHUP. */}}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- if $changesRules }}
  {{- $_ := set $annotations "checksum/rules" (include "lookout.rules" . | sha256sum) }}
{{- end }}

{{- /* A Deployment's pod would wait five minutes on a dead node. A StatefulSet's gains nothing from eviction. */}}
{{- $tolerations := .Values.tolerations | default list }}
{{- if not $persistent }}
  {{- range list "node.kubernetes.io/not-ready" "node.kubernetes.io/unreachable" }}
    {{- $toleration := dict "key" . "operator" "Exists" "effect" "NoExecute" "tolerationSeconds" 20 }}
    {{- $tolerations = append $tolerations $toleration }}
  {{- end }}
{{- end }}
apiVersion: apps/v1
kind: {{ if $persistent }}StatefulSet{{ else }}Deployment{{ end }}
metadata:
  {{- include "lookout.metadata" (list . dict) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if $persistent }}
  serviceName: {{ include "lookout.name" . }}
  # One replica that cannot start must not hold back the other.
  podManagementPolicy: Parallel
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: state}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ include "lookout.text" .Values.persistence.size | quote }}}}
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ ternary "" . (eq . "-") | quote }}
        {{- end }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "lookout.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "lookout.selector" . | nindent 8 }}
      annotations: {{ toJson $annotations }}
    spec:
      serviceAccountName: {{ .Values.serviceAccountName | quote }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson $tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "lookout.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        fsGroup: 65534
        # Otherwise every start would open the private state files to the group.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: kafka-lookout
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          ports: [{name: http, containerPort: 9308}]
          {{- if .Values.env.LOOKOUT_WEB_CONFIG_FILE }}
          livenessProbe: {exec: {command: [/kafka-lookout, healthcheck]}, timeoutSeconds: 5}
          readinessProbe: {tcpSocket: {port: http}}
          {{- else }}
          livenessProbe: {httpGet: {path: /-/healthy, port: http}, timeoutSeconds: 5}
          readinessProbe: {httpGet: {path: /-/ready, port: http}, timeoutSeconds: 5}
          {{- end }}
          resources: {{ toJson .Values.resources }}
          env:
            {{- include "lookout.env" . | trim | nindent 12 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/kafka-lookout}
            {{- if $policies }}
            # The whole directory, as a file mounted by subPath is never updated.
            - {name: policy, mountPath: /etc/kafka-lookout/policy, readOnly: true}
            {{- end }}
            {{- if $changesRules }}
            - {name: rules, mountPath: /etc/kafka-lookout/rules, readOnly: true}
            {{- end }}
            {{- range $i, $secret := .Values.secretMounts }}
            - {name: secret-{{ $i }}, mountPath: /secrets/{{ $secret }}, readOnly: true}
            {{- end }}
      volumes:
        {{- if not $persistent }}
        - {name: state, emptyDir: {}}
        {{- end }}
        {{- if $policies }}
        - {name: policy, configMap: {name: {{ include "lookout.name" . }}-policy}}
        {{- end }}
        {{- if $changesRules }}
        - {name: rules, configMap: {name: {{ include "lookout.name" . }}-rules}}
        {{- end }}
        {{- range $i, $secret := .Values.secretMounts }}
        - {name: secret-{{ $i }}, secret: {secretName: {{ $secret | quote }}, defaultMode: 288}}
        {{- end }}
