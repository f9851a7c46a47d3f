# What the autoscaler may do. A dry run needs only the first role and its binding.
apiVersion: v1
kind: Namespace
metadata:
  name: nodekeel
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: nodekeel
  namespace: nodekeel
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodekeel-view
rules:
  - apiGroups: [""]
    resources: [nodes, pods]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [namespaces, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceslices]
    verbs: [list, watch]
  - apiGroups: [scheduling.run.ai]
    resources: [podgroups, queues, bindrequests]
    verbs: [list, watch]
  - apiGroups: [kai.scheduler]
    resources: [topologies]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodekeel-view
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodekeel-view}
subjects:
  - {kind: ServiceAccount, name: nodekeel, namespace: nodekeel}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: nodekeel-act
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction, events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: nodekeel-act
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: nodekeel-act}
subjects:
  - {kind: ServiceAccount, name: nodekeel, namespace: nodekeel}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: nodekeel
  namespace: nodekeel
rules:
  # RBAC cannot limit create by name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [nodekeel-state, nodekeel-status]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [nodekeel-brake]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [nodekeel]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: nodekeel
  namespace: nodekeel
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: nodekeel}
subjects:
  - {kind: ServiceAccount, name: nodekeel, namespace: nodekeel}
