{{- if and .Values.machinePools.enabled .Values.machinePools.webhook.pools }}
{{- $name := print .Release.Name "-machinepool" }}
# Refuses invalid GCPMachinePools. Pools that are not opted in never reach it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}
webhooks:
  - name: pools.nodekeel.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: {{ $name }}, namespace: {{ .Release.Namespace }}, path: /validate-pools}
    objectSelector:
      matchLabels: {nodekeel.io/managed: "true"}
    rules:
      - apiGroups: [infrastructure.cluster.x-k8s.io]
        apiVersions: [v1beta1]
        resources: [gcpmachinepools]
        operations: [CREATE, UPDATE]
    # An outage of the webhook must stop neither the controller nor a deletion.
    matchConditions:
      - name: not-the-controller
        expression: request.userInfo.username != 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
      - name: not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
{{- end }}
