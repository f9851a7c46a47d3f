---
apiVersion: "v1"
kind: "ConfigMap"
metadata:
  annotations:
    nodekeel.io/format-version: "1"
  labels:
    app.kubernetes.io/managed-by: "nodekeel"
  name: "nodekeel-state"
  namespace: "nodekeel"
data:
  engine.intent.slow: |
    nodekeel-state 1
    resize f445ac23-db61-459f-85a2-c04532008aca 2030-01-01T00%3A00%3A02.505400386Z 0 2 false
  engine.journal: |
    nodekeel-state 1
    timer unneeded%2Fidle 2030-01-01T00%3A00%3A02.505400386Z
    backoff sold-out 2030-01-01T00%3A00%3A04.013224688Z PT5M The+cloud+has+no+capacity+%28sold+out%29%3B+other+groups+are+tried+meanwhile.
    template workers 2ab0f06910b30e33 idle 2026-12-31T17%3A48%3A47Z 3900 16106127360 110 0 0 nvidia.com%2Fgpu
---
apiVersion: "v1"
kind: "ConfigMap"
metadata:
  labels:
    app.kubernetes.io/managed-by: "nodekeel"
  name: "nodekeel-status"
  namespace: "nodekeel"
data:
  status: |
    ---
    time: "2030-01-01T00:00:13Z"
    formatVersion: 1
    leader: "nodekeel_71aafcb8-1870-42a2-a285-55653a276b8a"
    brake: "released"
    problems: []
    groups:
      slow:
        size: 2
        minSize: 2
        maxSize: 10
        upcoming: 2
        nodes: {}
      sold-out:
        size: 0
        minSize: 1
        maxSize: 10
        upcoming: 0
        nodes: {}
        cannotGrow: "Group sold-out rests until 2030-01-01T00:05:04.013224688Z. The cloud\
          \ has no capacity (sold out); other groups are tried meanwhile."
      workers:
        size: 2
        minSize: 0
        maxSize: 10
        upcoming: 0
        nodes:
          ready: 2
    waitingPods: {}
    keptNodes:
      protected_pod:
        count: 1
        examples:
          busy: "Pod default/work cannot be evicted because no controller would start\
            \ it again, and it is not annotated cluster-autoscaler.kubernetes.io/safe-to-evict=true;\
            \ the node can go once that pod ends."
      unneeded_too_briefly:
        count: 1
        examples:
          idle: "It is unneeded, and goes at 2030-01-01T00:10:02.505400386Z if it stays\
            \ so."
---
apiVersion: "coordination.k8s.io/v1"
kind: "Lease"
metadata:
  name: "nodekeel"
  namespace: "nodekeel"
spec:
  acquireTime: "2026-12-31T17:49:04.261678Z"
  holderIdentity: ""
  leaseDurationSeconds: 1
  leaseTransitions: 0
  renewTime: "2026-12-31T17:49:04.261678Z"
---
apiVersion: "v1"
kind: "Node"
metadata:
  name: "busy"
spec:
  providerID: "test://busy"
status:
  allocatable:
    cpu: "3900m"
    memory: "15Gi"
    pods: "110"
  capacity:
    cpu: "3900m"
    memory: "15Gi"
    pods: "110"
  conditions:
  - status: "True"
    type: "Ready"
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: "v1"
kind: "Node"
metadata:
  name: "idle"
spec:
  providerID: "test://idle"
status:
  allocatable:
    cpu: "3900m"
    memory: "15Gi"
    pods: "110"
  capacity:
    cpu: "3900m"
    memory: "15Gi"
    pods: "110"
  conditions:
  - status: "True"
    type: "Ready"
  daemonEndpoints:
    kubeletEndpoint:
      Port: 0
  nodeInfo:
    architecture: ""
    bootID: ""
    containerRuntimeVersion: ""
    kernelVersion: ""
    kubeProxyVersion: ""
    kubeletVersion: ""
    machineID: ""
    operatingSystem: ""
    osImage: ""
    systemUUID: ""
---
apiVersion: "v1"
kind: "Pod"
metadata:
  generation: 1
  name: "work"
  namespace: "default"
spec:
  containers:
  - image: "none"
    imagePullPolicy: "Always"
    name: "main"
    resources:
      requests:
        cpu: "3"
    terminationMessagePath: "/dev/termination-log"
    terminationMessagePolicy: "File"
  dnsPolicy: "ClusterFirst"
  enableServiceLinks: true
  nodeName: "busy"
  preemptionPolicy: "PreemptLowerPriority"
  priority: 0
  restartPolicy: "Always"
  schedulerName: "default-scheduler"
  securityContext: {}
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: "NoExecute"
    key: "node.kubernetes.io/not-ready"
    operator: "Exists"
    tolerationSeconds: 300
  - effect: "NoExecute"
    key: "node.kubernetes.io/unreachable"
    operator: "Exists"
    tolerationSeconds: 300
status:
  phase: "Pending"
  qosClass: "Burstable"
