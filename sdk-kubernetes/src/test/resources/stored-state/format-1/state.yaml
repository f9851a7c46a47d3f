apiVersion: v1
kind: ConfigMap
metadata:
  name: sample-state
  namespace: default
  labels: {app.kubernetes.io/managed-by: nodekeel}
  annotations: {nodekeel.io/format-version: "1"}
data:
  engine.intent.zone_2fa_5fb: |
    nodekeel-state 1
    resize 5f0c2a1e-resize 2029-12-31T23%3A59%3A00Z 0 3 false
  engine.journal: |
    nodekeel-state 1
    backoff resting 2029-12-31T23%3A58%3A00Z PT10M No+capacity.
