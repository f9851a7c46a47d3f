{{- $name := .Release.Name }}
{{- $labels := merge (dict "app.kubernetes.io/name" $name) .Values.monitoring.labels }}
{{- if .Values.monitoring.podMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: {{ $name }}}
  podMetricsEndpoints:
    # Without honorLabels, the replica's namespace would replace that of the cost by namespace.
    - {port: http, path: /metrics, honorLabels: true}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace }}
  labels: {{- merge $labels (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data:
  nodekeel.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
