apiVersion: v1
kind: ConfigMap
metadata: {name: sample-brake, namespace: default}
data:
  pause-scale-up: "false"
  pause-scale-down: "true"
  pause-groups: h100, zone/l4
  min-size: h100=1
  max-size: h100=4, zone/l4=0
