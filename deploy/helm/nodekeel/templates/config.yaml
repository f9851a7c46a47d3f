{{- $settings := include "nodekeel.settings" . | fromJson }}
{{- if ne (get $settings "kubernetes.namespace" | default .Release.Namespace) .Release.Namespace }}
{{- fail "settings.kubernetes.namespace must be the release's namespace; leave it out" }}
{{- end }}
{{- if .Values.existingConfigMap }}
{{- if or .Values.settings .Values.files }}
{{- fail "existingConfigMap replaces settings and files; give one or the other" }}
{{- end }}
{{- else if .Values.autoscaler.enabled }}
{{- if not (get $settings "provider.name") }}
{{- fail "settings.provider.name is required, such as gcp or nebius; see docs/configuration.md" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-config
  namespace: {{ .Release.Namespace }}
data: {{- merge (dict "nodekeel.yaml" (toYaml .Values.settings | printf "%s\n")) .Values.files | toYaml | nindent 2 }}
{{- end }}
