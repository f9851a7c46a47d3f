# bin/render-manifests writes this file from the Helm chart.
# What steer-scheduler needs beyond rbac.yaml. It is apart because RBAC cannot limit a patch to one field of the status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodekeel-steer
rules:
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodekeel-steer
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodekeel-steer}
subjects:
  - {kind: ServiceAccount, name: nodekeel, namespace: nodekeel}
