apiVersion: v2
name: nodekeel
description: Autoscales Kubernetes nodes for GPU work.
type: application
version: 0.2.0
appVersion: 0.2.0
