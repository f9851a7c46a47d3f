package io.nodekeel.kubernetes.internal.store;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;

/** The ConfigMaps that the autoscaler makes. */
public final class ConfigMaps {
  private ConfigMaps() {}

  public static ConfigMapBuilder named(String namespace, String name) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .withName(name)
        .addToLabels("app.kubernetes.io/managed-by", "nodekeel")
        .endMetadata();
  }
}
