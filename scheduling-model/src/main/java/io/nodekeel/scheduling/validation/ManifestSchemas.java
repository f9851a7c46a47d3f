package io.nodekeel.scheduling.validation;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.nodekeel.scheduling.client.KaiCrds;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.Syntax;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The schemas for offline checks, each read on first use. Thread-safe. */
final class ManifestSchemas {
  /** CRDs leave metadata to the API server. */
  private static final String METADATA =
      """
      type: object
      properties:
        name: {type: string, maxLength: 253, pattern: '%s'}
        namespace: {type: string}
        labels: {type: object, additionalProperties: {type: string}}
        annotations: {type: object, additionalProperties: {type: string}}
        generateName: {type: string}
        creationTimestamp: {}
        deletionGracePeriodSeconds: {}
        deletionTimestamp: {}
        finalizers: {type: array, items: {type: string}}
        generation: {type: integer}
        managedFields: {}
        ownerReferences: {}
        resourceVersion: {}
        selfLink: {}
        uid: {}
      """
          .formatted(Syntax.OBJECT_NAME);

  /** Only what the rules for GPU sharing read. */
  private static final String POD =
      """
      type: object
      x-kubernetes-preserve-unknown-fields: true
      properties:
        spec:
          type: object
          x-kubernetes-preserve-unknown-fields: true
          properties:
            schedulerName: {type: string}
            containers: &containers
              type: array
              items:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  name: {type: string}
                  resources:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                    properties:
                      limits:
                        type: object
                        additionalProperties:
                          type: number # Unlike a custom resource, a pod may say cpu: 0.5.
                          x-kubernetes-int-or-string: true
                          pattern: '%s'
            initContainers: *containers
      """
          .formatted(Syntax.QUANTITY);

  private final Map<Class<?>, JSONSchemaProps> schemas = new ConcurrentHashMap<>();

  JSONSchemaProps of(Class<? extends HasMetadata> type) {
    return schemas.computeIfAbsent(
        type,
        unused -> {
          JSONSchemaProps schema =
              Kinds.ALL.stream()
                  .filter(type::equals)
                  .findFirst()
                  .map(
                      kind ->
                          KaiCrds.of(kind)
                              .getSpec()
                              .getVersions()
                              .get(0)
                              .getSchema()
                              .getOpenAPIV3Schema())
                  .orElseGet(() -> Json.read(POD, JSONSchemaProps.class));
          schema.getProperties().put("metadata", Json.read(METADATA, JSONSchemaProps.class));
          return schema;
        });
  }
}
