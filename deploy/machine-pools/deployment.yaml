# bin/render-manifests writes this file from the Helm chart.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nodekeel-machinepool
  namespace: nodekeel
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: nodekeel-machinepool}
---
apiVersion: v1
kind: Service
metadata:
  name: nodekeel-machinepool
  namespace: nodekeel
spec:
  selector: {app.kubernetes.io/name: nodekeel-machinepool}
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
# All replicas serve the webhook, and the leader reconciles the pools.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: nodekeel-machinepool
  namespace: nodekeel
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: nodekeel-machinepool}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: nodekeel-machinepool
    spec:
      serviceAccountName: nodekeel-machinepool
      enableServiceLinks: false
      terminationGracePeriodSeconds: 35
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
                  matchLabels: {app.kubernetes.io/name: nodekeel-machinepool}
      containers:
        - name: nodekeel
          image: nodekeel:0.2.0
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 512Mi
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
          # Two minutes, since a watch is also unhealthy while it reconnects.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 12
          args: [run-machine-pools]
          env:
            - {name: NODEKEEL_HTTP_ADDRESS, value: "0.0.0.0:8085"}
            - {name: NODEKEEL_WEBHOOK_ADDRESS, value: "0.0.0.0:9443"}
            - {name: NODEKEEL_WEBHOOK_CERTIFICATE_FILE, value: /etc/nodekeel/tls/tls.crt}
            - {name: NODEKEEL_WEBHOOK_KEY_FILE, value: /etc/nodekeel/tls/tls.key}
          ports:
            - {name: http, containerPort: 8085}
            - {name: webhook, containerPort: 9443}
          # The webhook goes on answering until the Service has dropped the pod.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          volumeMounts:
            - {name: tls, mountPath: /etc/nodekeel/tls, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tls
          secret: {secretName: nodekeel-machinepool-tls}
        - name: tmp
          emptyDir: {medium: Memory, sizeLimit: 64Mi}
