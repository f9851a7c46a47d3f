apiVersion: v2
name: nodekeel
description: Autoscales Kubernetes nodes for GPU work.
type: application
version: 0.1.0
appVersion: 0.1.0
