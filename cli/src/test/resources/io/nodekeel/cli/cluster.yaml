apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2024-05-01T08:00:00Z"
    labels: {nodekeel.io/node-group: cpu, pool: cpu}
    name: busy
  status:
    allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata:
    creationTimestamp: "2024-05-01T08:00:00Z"
    labels: {nodekeel.io/node-group: cpu, pool: cpu}
    name: idle
  status:
    allocatable: {cpu: "16", memory: 64Gi, pods: "110"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Pod
  metadata:
    name: report
    namespace: ml
    ownerReferences: [{apiVersion: batch/v1, kind: Job, name: report, controller: true}]
  spec:
    containers: [{name: main, resources: {requests: {cpu: "2"}}}]
    nodeName: busy
    volumes: null
- apiVersion: v1
  kind: Pod
  metadata: {name: train-0, namespace: ml, annotations: {pod-group-name: train}}
  spec:
    containers: [{name: main, resources: {limits: {nvidia.com/gpu: "8"}}}]
    schedulerName: kai-scheduler
- apiVersion: v1
  kind: Pod
  metadata: {name: train-1, namespace: ml, annotations: {pod-group-name: train}}
  spec:
    containers: [{name: main, resources: {limits: {nvidia.com/gpu: "8"}}}]
    schedulerName: kai-scheduler
- apiVersion: v1
  kind: Pod
  metadata: {name: tune, namespace: ml, creationTimestamp: "2024-05-02T08:00:00Z", annotations: {pod-group-name: tune, gpu-fraction: "0.5"}}
  spec:
    containers: [{name: main}]
    schedulerName: kai-scheduler
- apiVersion: scheduling.run.ai/v2alpha2
  kind: PodGroup
  metadata: {name: train, namespace: ml}
  spec: {minMember: 2, queue: research}
- apiVersion: scheduling.run.ai/v2alpha2
  kind: PodGroup
  metadata: {name: tune, namespace: ml}
  spec: {minMember: 1, queue: research}
- apiVersion: scheduling.run.ai/v2
  kind: Queue
  metadata: {name: research}
  spec:
    resources:
      cpu: {limit: -1, quota: -1}
      gpu: {limit: 16, quota: 8}
      memory: {limit: -1, quota: -1}
- apiVersion: v1
  kind: Secret
  metadata: {name: skipped, namespace: ml}
kind: List
metadata:
  resourceVersion: ""
