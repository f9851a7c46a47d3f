apiVersion: v1
kind: Node
metadata:
  name: b-1
  creationTimestamp: '2026-01-01T00:00:00Z'
  labels: {nodekeel.io/node-group: b, topology.kubernetes.io/zone: b}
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
  annotations: {leaderworkerset.sigs.k8s.io/size: '4'}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: serve, uid: serve, controller: true}]
spec:
  nodeName: b-1
  containers: [{name: c, resources: {limits: {nvidia.com/gpu: '8'}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: worker-1
  creationTimestamp: '2026-01-02T00:00:00Z'
  labels: {leaderworkerset.sigs.k8s.io/name: serve, leaderworkerset.sigs.k8s.io/group-index: '0'}
  annotations: {leaderworkerset.sigs.k8s.io/size: '4'}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: serve, uid: serve, controller: true}]
spec:
  containers: [{name: c, resources: {limits: {nvidia.com/gpu: '8'}}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: worker-2
  creationTimestamp: '2026-01-02T00:00:00Z'
  labels: {leaderworkerset.sigs.k8s.io/name: serve, leaderworkerset.sigs.k8s.io/group-index: '0'}
  annotations: {leaderworkerset.sigs.k8s.io/size: '4'}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: serve, uid: serve, controller: true}]
spec:
  containers: [{name: c, resources: {limits: {nvidia.com/gpu: '8'}}}]
