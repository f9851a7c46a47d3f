# A little of everything that is common, so that planning for it loads the classes that most clusters need.
apiVersion: v1
kind: NodeList
items:
- metadata: {name: a, labels: &labels {nodekeel.io/node-group: cpu, topology.kubernetes.io/zone: a}}
  status: &status
    allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
    conditions: [{type: Ready, status: "True", lastTransitionTime: "2024-05-01T08:00:00Z"}]
- {metadata: {name: b, labels: *labels}, status: *status}
- {metadata: {name: c, labels: *labels}, status: *status}
---
apiVersion: v1
kind: PodList
items:
- metadata:
    name: web-0
    labels: &web {app: web}
    ownerReferences: &owner [{apiVersion: apps/v1, kind: ReplicaSet, name: web, controller: true}]
    managedFields: [{manager: kubelet, operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:status": {}}}]
  spec:
    nodeName: a
    containers: &small [{name: main, resources: {requests: {cpu: 500m, memory: 1Gi}}}]
    tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute}]
  status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
- metadata: {name: web-1, labels: *web, ownerReferences: *owner}
  spec: {nodeName: b, containers: *small}
- metadata: {name: api-0, labels: &api {app: api}, ownerReferences: *owner}
  spec:
    containers: *small
    topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: *api}}
    affinity:
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: *api}}
  status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}
- metadata: {name: train-0, annotations: &train {pod-group-name: train}}
  spec: &worker
    containers: [{name: main, resources: {limits: {nvidia.com/gpu: "8"}}}]
    schedulerName: kai-scheduler
- {metadata: {name: train-1, annotations: *train}, spec: *worker}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec: {template: {spec: {containers: [{name: main, resources: {requests: {cpu: 100m}}}]}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {selector: {matchLabels: {app: web}}}
status: {disruptionsAllowed: 1}
---
apiVersion: scheduling.run.ai/v2alpha2
kind: PodGroup
metadata: {name: train}
spec: {minMember: 2, queue: research}
---
apiVersion: scheduling.run.ai/v2
kind: Queue
metadata: {name: research}
spec: {resources: {cpu: {limit: -1, quota: -1}, gpu: {limit: 16, quota: 8}, memory: {limit: -1, quota: -1}}}
