{{- if .Values.machinePools.enabled }}
{{- $name := print .Release.Name "-machinepool" }}
{{ include "nodekeel.serviceAccount" (list . $name .Values.machinePools) }}
{{- if .Values.rbac.create }}
---
# What the GCPMachinePool controller may do in the management cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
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
{{ include "nodekeel.binding" (list . $name "ClusterRole" $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
rules:
  # RBAC cannot limit create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $name }}]
    verbs: [get, patch]
---
{{ include "nodekeel.binding" (list . $name "Role" $name) }}
{{- end }}
{{- end }}
