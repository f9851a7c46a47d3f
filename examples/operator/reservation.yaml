apiVersion: examples.nodekeel.io/v1
kind: NodeReservation
metadata:
  name: workshop
  namespace: default
spec:
  group: gpu
  nodes: 2
