image:
  # No image is published. Build one with bin/build-image, and name it here.
  repository: nodekeel
  # The chart's version by default.
  tag: ""
  pullSecrets: []

# The contents of nodekeel.yaml; see docs/configuration.md. It must name a provider. A change needs no restart.
# It goes into a ConfigMap, so give credentials through autoscaler.env or autoscaler.volumes.
settings: {}

# Files to put beside nodekeel.yaml, by name, such as a groups.csv.
files: {}

# A ConfigMap of yours that has nodekeel.yaml, in place of the two above.
existingConfigMap: ""

rbac:
  create: true
  # Where one of these five is null, the right is granted if the settings need it.
  # Tainting nodes, evicting pods, and writing events, the Lease and the state: all but a dry run need it.
  act: null
  steering: null
  provisioningRequests: null
  capacityBuffers: null
  simulated: null
  # Reading the objects of these schedulers. Turn off those that the cluster will not have.
  kai: true
  volcano: true
  coscheduling: true

autoscaler:
  enabled: true
  replicas: 2
  priorityClassName: system-cluster-critical
  resources:
    requests: {cpu: 250m, memory: 768Mi}
    limits: {memory: 768Mi}
  # For Workload Identity.
  serviceAccountAnnotations: {}
  podAnnotations: {}
  podLabels: {}
  # Keep the replicas on nodes that they do not manage.
  nodeSelector: {}
  tolerations: []
  env: []
  volumes: []
  volumeMounts: []

monitoring:
  # These two need the Prometheus Operator.
  podMonitor: false
  alerts: false
  # A ConfigMap that Grafana's sidecar loads.
  dashboard: false
  # Labels for all three, by which your Prometheus or Grafana selects them.
  labels: {}

# The GCPMachinePool controller; see docs/machine-pools.md. Install its CRD first.
machinePools:
  enabled: false
  replicas: 2
  priorityClassName: ""
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {memory: 1Gi}
  serviceAccountAnnotations: {}
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  # Its settings are NODEKEEL_MACHINE_POOLS_* variables.
  env: []
  volumes: []
  volumeMounts: []
  # The webhook's certificate comes from cert-manager.
  webhook:
    pools: true
    kai: false
