# bin/render-manifests writes this file from the Helm chart.
# Some clusters, GKE among them, admit a critical priority class only under a quota for it.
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
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nodekeel
  namespace: nodekeel
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nodekeel}
---
# Headless, so that each replica is scraped. One that is not ready has the most to tell.
apiVersion: v1
kind: Service
metadata:
  name: nodekeel
  namespace: nodekeel
  labels: {app.kubernetes.io/name: nodekeel}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: nodekeel}
  ports:
    - {name: http, port: 8085, targetPort: http}
---
# One replica leads. The ConfigMap holds nodekeel.yaml.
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
      labels:
        app.kubernetes.io/name: nodekeel
    spec:
      serviceAccountName: nodekeel
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
      priorityClassName: system-cluster-critical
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
          image: nodekeel:0.2.0
          resources:
            limits:
              memory: 768Mi
            requests:
              cpu: 250m
              memory: 768Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            failureThreshold: 12
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          workingDir: /etc/nodekeel
          env:
            - {name: NODEKEEL_HTTP_ADDRESS, value: "0.0.0.0:8085"}
          ports:
            - {name: http, containerPort: 8085}
          volumeMounts:
            - {name: config, mountPath: /etc/nodekeel, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: nodekeel-config}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
