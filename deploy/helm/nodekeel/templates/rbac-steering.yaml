{{- $rights := include "nodekeel.rights" . | fromJson }}
{{- if and $rights.create $rights.act $rights.steering }}
# What steer-scheduler needs beyond rbac.yaml. It is apart because RBAC cannot limit a patch to one field of the status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-steer
rules:
  - apiGroups: [""]
    resources: [pods/status]
    verbs: [patch]
---
{{ include "nodekeel.binding" (list . (print .Release.Name "-steer") "ClusterRole" .Release.Name) }}
{{- end }}
