apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodereservations.examples.nodekeel.io
spec:
  group: examples.nodekeel.io
  scope: Namespaced
  names: {kind: NodeReservation, plural: nodereservations}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [group, nodes]
              properties:
                group: {type: string, minLength: 1}
                nodes: {type: integer, minimum: 0, maximum: 10000}
