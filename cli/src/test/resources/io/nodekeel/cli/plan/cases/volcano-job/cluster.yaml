apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: default}
spec: {parent: root, capability: {nvidia.com/gpu: '40'}}
status: {state: Open}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: a, namespace: ml, uid: '1', creationTimestamp: '2026-01-01T00:00:00Z'}
spec:
  minAvailable: 3
  tasks:
  - name: worker
    replicas: 3
    template:
      spec:
        containers: [{name: c, resources: {limits: {nvidia.com/gpu: '8'}}}]
status: {state: {phase: Pending}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: a-1, namespace: ml}
spec: {minMember: 3, queue: default}
status: {phase: Pending}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: b, namespace: ml, uid: '1', creationTimestamp: '2026-01-01T00:00:00Z'}
spec:
  minAvailable: 3
  tasks:
  - name: worker
    replicas: 3
    template:
      spec:
        containers: [{name: c, resources: {limits: {nvidia.com/gpu: '8'}}}]
status: {state: {phase: Pending}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: b-1, namespace: ml}
spec: {minMember: 3, queue: default}
status: {phase: Pending}
