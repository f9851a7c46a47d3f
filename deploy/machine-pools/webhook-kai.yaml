# bin/render-manifests writes this file from the Helm chart.
# Refuses invalid objects of the KAI scheduler. While the webhook is down they are admitted, so that no job waits for it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: nodekeel-kai
  annotations:
    cert-manager.io/inject-ca-from: nodekeel/nodekeel-machinepool
webhooks:
  - name: kai.nodekeel.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig:
      service: {name: nodekeel-machinepool, namespace: nodekeel, path: /validate-kai}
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
      service: {name: nodekeel-machinepool, namespace: nodekeel, path: /validate-kai}
    rules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [pods]
        operations: [CREATE]
    matchConditions:
      # This name must be that of kubernetes.kai-scheduler-name.
      - name: of-kai
        expression: object.spec.schedulerName == 'kai-scheduler'
