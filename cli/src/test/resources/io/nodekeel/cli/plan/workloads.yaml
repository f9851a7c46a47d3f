# Workloads as people write them. The API server adds its defaults.
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: serving}
value: 1000000
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disks}
provisioner: disks.example.com
volumeBindingMode: WaitForFirstConsumer
parameters: {iops: "3000"}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-0}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 3Ti}
  storageClassName: disks
  claimRef: {namespace: shop, name: data-db-0}
  csi: {driver: disks.example.com, volumeHandle: "0123456789"}
  nodeAffinity:
    required:
      nodeSelectorTerms:
      - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: ["2"]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-db-0
  namespace: shop
  annotations: {pv.kubernetes.io/bind-completed: "yes"}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 3Ti}}
  storageClassName: disks
  volumeName: disk-0
---
# With it, a node of 16 CPUs has room for one pod of api, and not for two.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: shop}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      tolerations: [{operator: Exists}]
      containers:
      - name: main
        image: agent
        ports: [{containerPort: 9100, hostPort: 9100}]
        livenessProbe: {tcpSocket: {port: 9100}}
        resources: {requests: {cpu: 1500m, memory: "129e6"}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: driver, namespace: shop}
spec:
  selector: {matchLabels: {app: driver}}
  updateStrategy: {rollingUpdate: {maxUnavailable: 10%}}
  template:
    metadata: {labels: {app: driver}}
    spec:
      nodeSelector: {accelerated: "on"}
      containers: [{name: main, image: driver}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: api}}
  template:
    metadata:
      labels: {app: api, pod-template-hash: "12e4567", version: "1.10", canary: "n", build: "089"}
      annotations:
        # The server writes these line breaks unescaped, in a quoted and in a block scalar.
        summary: "one\u2028two"
        notes: "one\ntwo\u2028"
        release: "\U0001F680\u2028three\u2029four\tfive"
    spec:
      priorityClassName: serving
      nodeSelector: {tier: "010"}
      containers:
      - name: main
        image: api
        args: ["--at", "12:30", "0xdeadbeefdeadbeefdeadbeef", "~", "2026-01-01", "=", "._", "1_"]
        env: [{name: "Y", value: "1e3"}]
        readinessProbe: {httpGet: {path: /, port: 8080}}
        startupProbe: {grpc: {port: 9090}}
        lifecycle: {preStop: {httpGet: {path: /drain, port: 8080}}}
        securityContext: {runAsUser: 1000650000}
        resources: {requests: {cpu: "7.5", memory: 1Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: model, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: model}}
  template:
    metadata: {labels: {app: model}}
    spec:
      volumes: [{name: shm, emptyDir: {medium: Memory, sizeLimit: 8Gi}}]
      containers:
      - name: main
        image: model
        ports: [{name: http, containerPort: 8000}]
        readinessProbe: {httpGet: {path: /health, port: http}}
        resources: {limits: {nvidia.com/gpu: 4}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      volumes:
      - {name: data, persistentVolumeClaim: {claimName: data-db-0}}
      - {name: config, configMap: {name: db}}
      containers:
      - name: main
        image: db
        livenessProbe: {tcpSocket: {port: 5432}}
        resources: {requests: {cpu: "14"}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: cache}}
  template:
    metadata: {labels: {app: cache}}
    spec:
      nodeName: guarded
      containers: [{name: main, image: cache, resources: {requests: {cpu: "3"}}}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: cache, namespace: shop}
spec: {minAvailable: 1, selector: {matchLabels: {app: cache}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: api, namespace: shop}
spec: {maxUnavailable: 25%, selector: {matchLabels: {app: api}}}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: guarded}
spec: {drivers: []}
