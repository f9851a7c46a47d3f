{{- if .Values.autoscaler.enabled }}
{{- $name := .Release.Name }}
{{- $values := .Values.autoscaler }}
{{- if hasPrefix "system-" $values.priorityClassName }}
# Some clusters, GKE among them, admit a critical priority class only under a quota for it.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: {{ $name }}-critical-pods
  namespace: {{ .Release.Namespace }}
spec:
  hard: {pods: "{{ mul 2 $values.replicas | max 10 }}"}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [{{ $values.priorityClassName }}]}
{{- end }}
---
{{- /* A new lease duration needs a restart, which a changed annotation brings about. */}}
{{- $annotations := dict }}
{{- with get (include "nodekeel.settings" . | fromJson) "kubernetes.lease-duration" }}
{{- $_ := set $annotations "nodekeel.io/lease-duration" . }}
{{- end }}
# One replica leads. The ConfigMap holds nodekeel.yaml.
{{ include "nodekeel.deployment" (list . $name $values $annotations) }}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          workingDir: /etc/nodekeel
          env:
            - {name: NODEKEEL_HTTP_ADDRESS, value: "0.0.0.0:8085"}
            {{- if ne (include "nodekeel.leaseName" .) "nodekeel" }}
            - {name: NODEKEEL_KUBERNETES_NAME, value: {{ include "nodekeel.leaseName" . | quote }}}
            {{- end }}
            {{- with $values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: http, containerPort: 8085}
          volumeMounts:
            - {name: config, mountPath: /etc/nodekeel, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- with $values.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap: {name: {{ .Values.existingConfigMap | default (print $name "-config") }}}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
        {{- with $values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
---
# Headless, so that each replica is scraped. One that is not ready has the most to tell.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {app.kubernetes.io/name: {{ $name }}}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: {{ $name }}}
  ports:
    - {name: http, port: 8085, targetPort: http}
---
{{ include "nodekeel.disruptionBudget" (list . $name) }}
{{- end }}
