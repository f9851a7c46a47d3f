package io.nodekeel.scheduling.model.config;

import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Singular;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.KaiResource;
import io.nodekeel.scheduling.model.OperatorStatus;

/**
 * The kind {@code Config}: how the KAI operator installs the components. A cluster has one, named
 * {@code kai-config}.
 */
@Group("kai.scheduler")
@Version("v1")
@Plural("configs")
@Kind("Config")
@Singular("config")
public final class KaiConfig extends KaiResource<ConfigSpec, OperatorStatus> {
  private static final long serialVersionUID = 1L;

  /** An object with empty metadata and no spec. */
  public KaiConfig() {}

  /** An object that is ready to be created. */
  public KaiConfig(String name, ConfigSpec spec) {
    getMetadata().setName(name);
    setSpec(spec);
  }

  @Override
  public ConfigSpec specOrEmpty() {
    return requireNonNullElseGet(getSpec(), () -> ConfigSpec.builder().build());
  }

  /** The status, or an empty one if none has been written. */
  public OperatorStatus statusOrEmpty() {
    return requireNonNullElseGet(getStatus(), () -> OperatorStatus.builder().build());
  }

  @Override
  public KaiConfig deepCopy() {
    return Json.copy(this);
  }
}
