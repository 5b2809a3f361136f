{{- if and .Values.env.LOOKOUT_ALERTMANAGER_URLS .Values.prometheusRule.enabled }}
{{- fail "Choose one sender of alerts: prometheusRule.enabled or LOOKOUT_ALERTMANAGER_URLS" }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "lookout.metadata" (list . dict) | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "lookout.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "lookout.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ .Values.serviceAccountName | quote }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "lookout.selector" . | nindent 14 }}
      securityContext: {runAsNonRoot: true, runAsUser: 65534, runAsGroup: 65534, fsGroup: 65534, seccompProfile: {type: RuntimeDefault}}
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
            {{- if .Values.clusters }}
            - {name: LOOKOUT_CLUSTERS, value: {{ keys .Values.clusters | sortAlpha | join "," | quote }}}
            {{- range $name, $brokers := .Values.clusters }}
            - {name: LOOKOUT_{{ $name | upper | replace "-" "_" }}_BROKERS, value: {{ $brokers | quote }}}
            {{- end }}
            {{- else }}
            - {name: LOOKOUT_BROKERS, value: {{ required "Set brokers to the bootstrap list" .Values.brokers | quote }}}
            {{- if not .Values.env.LOOKOUT_ALERT_LABELS }}
            - {name: LOOKOUT_ALERT_LABELS, value: "cluster:{{ .Values.clusterName }}"}
            {{- end }}
            {{- end }}
            {{- range $name, $value := .Values.env }}
            - {name: {{ $name }}, value: {{ $value | quote }}}
            {{- end }}
            {{- range $name, $reference := .Values.secretEnv }}
            - {name: {{ $name }}, valueFrom: {secretKeyRef: {{ toJson $reference }}}}
            {{- end }}
          volumeMounts:
            {{- range $i, $secret := .Values.secretMounts }}
            - {name: secret-{{ $i }}, mountPath: /secrets/{{ $secret }}, readOnly: true}
            {{- end }}
      volumes:
        {{- range $i, $secret := .Values.secretMounts }}
        - {name: secret-{{ $i }}, secret: {secretName: {{ $secret | quote }}, defaultMode: 288}}
        {{- end }}
