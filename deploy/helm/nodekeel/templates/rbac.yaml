{{- $name := .Release.Name }}
{{- $lease := include "nodekeel.leaseName" . }}
{{- $rights := include "nodekeel.rights" . | fromJson }}
{{- if .Values.autoscaler.enabled }}
{{ include "nodekeel.serviceAccount" (list . $name .Values.autoscaler) }}
{{- end }}
{{- if $rights.create }}
---
# A dry run needs only this role and its binding.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-view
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
    resources: [storageclasses, csinodes, volumeattachments]
    verbs: [list, watch]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses, podgroups, workloads]
    verbs: [list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaims, resourceclaimtemplates, resourceslices, deviceclasses, devicetaintrules]
    verbs: [list, watch]
  {{- if $rights.provisioningRequests }}
  # For kubernetes.provisioning-requests.
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [provisioningrequests]
    verbs: [list, watch]
  {{- end }}
  {{- if or $rights.provisioningRequests $rights.capacityBuffers }}
  - apiGroups: [""]
    resources: [podtemplates]
    verbs: [list, watch]
  {{- end }}
  {{- if $rights.capacityBuffers }}
  # For kubernetes.capacity-buffers, with the pod templates.
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [capacitybuffers]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [replicationcontrollers]
    verbs: [list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [list, watch]
  {{- end }}
  {{- if $rights.kai }}
  # KAI.
  - apiGroups: [scheduling.run.ai]
    resources: [podgroups, queues, bindrequests]
    verbs: [list, watch]
  - apiGroups: [kai.scheduler]
    resources: [topologies]
    verbs: [list, watch]
  {{- end }}
  {{- if $rights.volcano }}
  # Volcano.
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups, queues]
    verbs: [list, watch]
  - apiGroups: [batch.volcano.sh]
    resources: [jobs]
    verbs: [list, watch]
  {{- end }}
  {{- if $rights.coscheduling }}
  # Coscheduling.
  - apiGroups: [scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  {{- end }}
---
{{ include "nodekeel.binding" (list . (print $name "-view") "ClusterRole" $name) }}
{{- if $rights.act }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-act
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [patch]
  - apiGroups: [""]
    resources: [pods/eviction, events]
    verbs: [create]
  {{- if $rights.provisioningRequests }}
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [provisioningrequests/status]
    verbs: [patch]
  {{- end }}
  {{- if $rights.capacityBuffers }}
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [capacitybuffers/status]
    verbs: [patch]
  {{- end }}
---
{{ include "nodekeel.binding" (list . (print $name "-act") "ClusterRole" $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
rules:
  # RBAC cannot limit create by name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ $lease }}-state, {{ $lease }}-status]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [{{ $lease }}-brake]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $lease }}]
    verbs: [get, patch]
---
{{ include "nodekeel.binding" (list . $name "Role" $name) }}
{{- end }}
{{- end }}
