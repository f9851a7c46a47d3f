{{/* The settings as JSON with dotted keys in lower case, since Nodekeel takes them nested or dotted and in any case. */}}
{{- define "nodekeel.settings" -}}
{{- $flat := dict }}
{{- include "nodekeel.flatten" (dict "from" .Values.settings "prefix" "" "into" $flat) }}
{{- toJson $flat }}
{{- end }}

{{- define "nodekeel.flatten" -}}
{{- range $key, $value := .from }}
{{- $name := print $.prefix (lower $key) }}
{{- if kindIs "map" $value }}
{{- include "nodekeel.flatten" (dict "from" $value "prefix" (print $name ".") "into" $.into) }}
{{- else }}
{{- $_ := set $.into $name (toString $value) }}
{{- end }}
{{- end }}
{{- end }}

{{/* Which rights are granted, as JSON: those that rbac names, and otherwise those that the settings need. */}}
{{- define "nodekeel.rights" -}}
{{- $settings := include "nodekeel.settings" . | fromJson }}
{{- $rights := dict
  "act" (get $settings "dry-run" | lower | ne "true")
  "steering" (get $settings "steer-scheduler" | lower | eq "true")
  "provisioningRequests" (get $settings "kubernetes.provisioning-requests" | lower | eq "true")
  "capacityBuffers" (get $settings "kubernetes.capacity-buffers" | lower | eq "true")
  "simulated" (get $settings "provider.name" | lower | eq "simulated") }}
{{- range $name, $granted := .Values.rbac }}
{{- if kindIs "bool" $granted }}{{ $_ := set $rights $name $granted }}{{ end }}
{{- end }}
{{- $_ := set $rights "create" (and .Values.rbac.create .Values.autoscaler.enabled) }}
{{- toJson $rights }}
{{- end }}

{{/* What the Lease and the autoscaler's own ConfigMaps are named after. */}}
{{- define "nodekeel.leaseName" -}}
{{- get (include "nodekeel.settings" . | fromJson) "kubernetes.name" | default .Release.Name }}
{{- end }}

{{/* The rest take a list: the root, then a name, then what else they need. */}}
{{- define "nodekeel.serviceAccount" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ index . 1 }}
  namespace: {{ (first .).Release.Namespace }}
  {{- with (last .).serviceAccountAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* After the role's name come its kind and the account. */}}
{{- define "nodekeel.binding" -}}
{{- $namespace := (first .).Release.Namespace -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ index . 2 }}Binding
metadata:
  name: {{ index . 1 }}
  {{- if eq (index . 2) "Role" }}
  namespace: {{ $namespace }}
  {{- end }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ index . 2 }}, name: {{ index . 1 }}}
subjects:
  - {kind: ServiceAccount, name: {{ last . }}, namespace: {{ $namespace }}}
{{- end }}

{{- define "nodekeel.disruptionBudget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ last . }}
  namespace: {{ (first .).Release.Namespace }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: {{ last . }}}
{{- end }}

{{/* A Deployment up to the fields of its container that differ. After the name come its values and more annotations. */}}
{{- define "nodekeel.deployment" -}}
{{- $root := first . }}
{{- $name := index . 1 }}
{{- $values := index . 2 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ $root.Release.Namespace }}
spec:
  replicas: {{ $values.replicas }}
  selector:
    matchLabels: {app.kubernetes.io/name: {{ $name }}}
  template:
    metadata:
      labels: {{- merge (dict "app.kubernetes.io/name" $name) $values.podLabels | toYaml | nindent 8 }}
      {{- with merge (last .) $values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      {{- range $key, $value := pick $values "priorityClassName" "nodeSelector" "tolerations" }}
      {{- if $value }}{{ dict $key $value | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      {{- with $root.Values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: {{ $name }}}
      containers:
        - name: nodekeel
          image: {{ $root.Values.image.repository }}:{{ $root.Values.image.tag | default $root.Chart.AppVersion }}
          resources: {{- toYaml $values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            failureThreshold: 12
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
{{- end }}
