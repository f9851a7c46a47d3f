# bin/render-manifests writes this file from the Helm chart.
# Refuses invalid GCPMachinePools. Pools that are not opted in never reach it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: nodekeel-machinepool
  annotations:
    cert-manager.io/inject-ca-from: nodekeel/nodekeel-machinepool
webhooks:
  - name: pools.nodekeel.io
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig:
      service: {name: nodekeel-machinepool, namespace: nodekeel, path: /validate-pools}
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
        expression: request.userInfo.username != 'system:serviceaccount:nodekeel:nodekeel-machinepool'
      - name: not-being-deleted
        expression: "!has(object.metadata.deletionTimestamp)"
