# An autoscaled pool of VMs with two L4 GPUs each, for the Cluster "lab".
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachinePool
metadata:
  name: l4
  namespace: default
  annotations:
    # Without this, the pool is held at spec.replicas.
    cluster.x-k8s.io/replicas-managed-by: nodekeel
spec:
  clusterName: lab
  replicas: 0
  failureDomains: [us-central1-a]
  template:
    spec:
      clusterName: lab
      version: v1.34.3
      bootstrap:
        # Or a configRef, as for any MachinePool.
        dataSecretName: l4-bootstrap
      infrastructureRef:
        apiGroup: infrastructure.cluster.x-k8s.io
        kind: GCPMachinePool
        name: l4
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPMachinePool
metadata:
  name: l4
  namespace: default
  labels:
    nodekeel.io/managed: "true"
spec:
  instanceType: g2-standard-24
  imageFamily: projects/my-project/global/images/family/k8s-gpu
  rootDeviceType: pd-balanced
  rootDeviceSize: 200
