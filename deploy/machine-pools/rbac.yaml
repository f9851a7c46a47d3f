# bin/render-manifests writes this file from the Helm chart.
apiVersion: v1
kind: Namespace
metadata:
  name: nodekeel
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodekeel-machinepool
  namespace: nodekeel
---
# What the GCPMachinePool controller may do in the management cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodekeel-machinepool
rules:
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [gcpmachinepools]
    verbs: [get, list, watch, patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [gcpmachinepools/status]
    verbs: [patch]
  - apiGroups: [infrastructure.cluster.x-k8s.io]
    resources: [gcpclusters]
    verbs: [get, list, watch]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters]
    verbs: [get, list, watch]
  # patch: spec.replicas follows an autoscaler.
  - apiGroups: [cluster.x-k8s.io]
    resources: [machinepools]
    verbs: [get, list, watch, patch]
  # Bootstrap data, credentialsRef, and the workload cluster's kubeconfig for draining.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
# With machine-pools.namespace, a RoleBinding in that namespace can replace this.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodekeel-machinepool
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodekeel-machinepool}
subjects:
  - {kind: ServiceAccount, name: nodekeel-machinepool, namespace: nodekeel}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodekeel-machinepool
  namespace: nodekeel
rules:
  # RBAC cannot limit create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nodekeel-machinepool]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodekeel-machinepool
  namespace: nodekeel
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nodekeel-machinepool}
subjects:
  - {kind: ServiceAccount, name: nodekeel-machinepool, namespace: nodekeel}
