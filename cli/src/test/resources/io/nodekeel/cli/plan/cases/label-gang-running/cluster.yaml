apiVersion: v1
kind: Node
metadata:
  name: a-1
  creationTimestamp: '2026-01-01T00:00:00Z'
  labels: {nodekeel.io/node-group: a, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: '96', memory: 1000Gi, pods: '110', nvidia.com/gpu: '8'}
  conditions: [{type: Ready, status: 'True'}]
---
apiVersion: v1
kind: Node
metadata:
  name: a-2
  creationTimestamp: '2026-01-01T00:00:00Z'
  labels: {nodekeel.io/node-group: a, topology.kubernetes.io/zone: a}
status:
  allocatable: {cpu: '96', memory: 1000Gi, pods: '110', nvidia.com/gpu: '8'}
  conditions: [{type: Ready, status: 'True'}]
---
apiVersion: v1
kind: Pod
metadata:
  name: leader
  creationTimestamp: '2026-01-02T00:00:00Z'
  labels: {leaderworkerset.sigs.k8s.io/name: serve, leaderworkerset.sigs.k8s.io/group-index: '0'}
  annotations: {leaderworkerset.sigs.k8s.io/size: '2'}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: serve, uid: serve, controller: true}]
spec:
  nodeName: a-1
  containers: [{name: c, resources: {limits: {nvidia.com/gpu: '1'}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: worker
  creationTimestamp: '2026-01-02T00:00:00Z'
  labels: {leaderworkerset.sigs.k8s.io/name: serve, leaderworkerset.sigs.k8s.io/group-index: '0'}
  annotations: {leaderworkerset.sigs.k8s.io/size: '2'}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: serve, uid: serve, controller: true}]
spec:
  nodeName: a-2
  containers: [{name: c, resources: {limits: {nvidia.com/gpu: '1'}}}]
