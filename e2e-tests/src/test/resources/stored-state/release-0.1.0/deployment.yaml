# Two replicas, of which one leads. Set the image, and put nodekeel.yaml into the ConfigMap nodekeel-config.
#
# Some clusters, GKE among them, admit the critical priority class only under a quota for it.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: nodekeel-critical-pods
  namespace: nodekeel
spec:
  hard: {pods: "10"}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-cluster-critical]}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodekeel
  namespace: nodekeel
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: nodekeel}
  template:
    metadata:
      labels: {app.kubernetes.io/name: nodekeel}
    spec:
      serviceAccountName: nodekeel
      priorityClassName: system-cluster-critical
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: nodekeel}
      containers:
        - name: nodekeel
          image: nodekeel:0.1.0
          workingDir: /etc/nodekeel
          env:
            - {name: NODEKEEL_HTTP_ADDRESS, value: "0.0.0.0:8085"}
          ports:
            - {name: http, containerPort: 8085}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            failureThreshold: 12
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/nodekeel, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: nodekeel-config}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nodekeel
  namespace: nodekeel
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nodekeel}
