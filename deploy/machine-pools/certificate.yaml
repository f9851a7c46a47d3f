# bin/render-manifests writes this file from the Helm chart.
# The webhook's certificate, from cert-manager, which Cluster API installs.
#
# It is signed by a long-lived authority and not by itself. After a renewal the API server then trusts both the new
# certificate and the old one, which a pod serves until the kubelet has updated its files.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: nodekeel-machinepool-ca
  namespace: nodekeel
spec:
  isCA: true
  commonName: nodekeel-machinepool-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  secretName: nodekeel-machinepool-ca
  issuerRef: {name: nodekeel-machinepool-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: nodekeel-machinepool
  namespace: nodekeel
spec:
  commonName: nodekeel-machinepool
  dnsNames: [nodekeel-machinepool.nodekeel.svc]
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  secretName: nodekeel-machinepool-tls
  issuerRef: {name: nodekeel-machinepool-ca}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: nodekeel-machinepool-self-signed
  namespace: nodekeel
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: nodekeel-machinepool-ca
  namespace: nodekeel
spec:
  ca: {secretName: nodekeel-machinepool-ca}
