apiVersion: v1
kind: Service
metadata:
  {{- include "lookout.metadata" (list . dict) | nindent 2 }}
spec:
  selector:
    {{- include "lookout.selector" . | nindent 4 }}
  ports: [{name: http, port: 9308, targetPort: http}]
