{{- $rights := include "nodekeel.rights" . | fromJson }}
{{- if and $rights.create $rights.act $rights.simulated }}
# Only for the simulated provider on a test cluster: lets the autoscaler stand in for the kubelets of its fake Nodes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-simulate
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
{{ include "nodekeel.binding" (list . (print .Release.Name "-simulate") "ClusterRole" .Release.Name) }}
{{- end }}
