{{- if and .Values.machinePools.enabled .Values.machinePools.webhook.kai }}
{{- $name := print .Release.Name "-machinepool" }}
# Refuses invalid objects of the KAI scheduler. While the webhook is down they are admitted, so that no job waits for it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Name }}-kai
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
webhooks:
  - name: kai.nodekeel.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ .Release.Namespace }}, path: /validate-kai}
    rules:
      - apiGroups: [scheduling.run.ai]
        apiVersions: [v2]
        resources: [queues]
        operations: [CREATE, UPDATE, DELETE]
      - apiGroups: [scheduling.run.ai]
        apiVersions: [v2alpha2]
        resources: [podgroups]
        operations: [CREATE, UPDATE]
      - apiGroups: [kai.scheduler]
        apiVersions: ["*"]
        resources: [topologies, configs, schedulingshards]
        operations: [CREATE, UPDATE]
    matchConditions:
      - name: not-being-deleted
        expression: object == null || !has(object.metadata.deletionTimestamp)
  - name: pods.kai.nodekeel.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ .Release.Namespace }}, path: /validate-kai}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
    matchConditions:
      # This name must be that of kubernetes.kai-scheduler-name.
      - name: of-kai
        expression: object.spec.schedulerName == '{{ get (include "nodekeel.settings" . | fromJson) "kubernetes.kai-scheduler-name" | default "kai-scheduler" }}'
{{- end }}
