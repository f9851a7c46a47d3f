# bin/render-manifests writes this file from the Helm chart.
# Only for the simulated provider on a test cluster: lets the autoscaler stand in for the kubelets of its fake Nodes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodekeel-simulate
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [create, delete]
  - apiGroups: [""]
    resources: [pods]
    verbs: [delete]
  - apiGroups: [""]
    resources: [nodes/status, pods/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodekeel-simulate
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodekeel-simulate}
subjects:
  - {kind: ServiceAccount, name: nodekeel, namespace: nodekeel}
