{{- if .Values.machinePools.enabled }}
{{- $name := print .Release.Name "-machinepool" }}
{{- $values := .Values.machinePools }}
# All replicas serve the webhook, and the leader reconciles the pools.
{{ include "nodekeel.deployment" (list . $name $values dict) }}
          # Two minutes, since a watch is also unhealthy while it reconnects.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 12
          args: [run-machine-pools]
          env:
            - {name: NODEKEEL_HTTP_ADDRESS, value: "0.0.0.0:8085"}
            - {name: NODEKEEL_WEBHOOK_ADDRESS, value: "0.0.0.0:9443"}
            - {name: NODEKEEL_WEBHOOK_CERTIFICATE_FILE, value: /etc/nodekeel/tls/tls.crt}
            - {name: NODEKEEL_WEBHOOK_KEY_FILE, value: /etc/nodekeel/tls/tls.key}
            {{- if ne .Release.Name "nodekeel" }}
            - {name: NODEKEEL_KUBERNETES_NAME, value: {{ quote .Release.Name }}}
            {{- end }}
            {{- with $values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: http, containerPort: 8085}
            - {name: webhook, containerPort: 9443}
          # The webhook goes on answering until the Service has dropped the pod.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: tls, mountPath: /etc/nodekeel/tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- with $values.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: tls
          secret: {secretName: {{ $name }}-tls}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
        {{- with $values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
spec:
  selector: {app.kubernetes.io/name: {{ $name }}}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
{{ include "nodekeel.disruptionBudget" (list . $name) }}
{{- end }}
