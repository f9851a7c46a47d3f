package io.nodekeel.scheduling.model.topology;

import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.KaiResource;
import org.jspecify.annotations.Nullable;

/** A hierarchy of node labels, such as zone, rack and host, that jobs can ask to stay within. */
@Group("kai.scheduler")
@Version("v1alpha1")
@Plural("topologies")
public final class Topology extends KaiResource<TopologySpec, Void> {
  private static final long serialVersionUID = 1L;

  /** An object with empty metadata and no spec. */
  public Topology() {}

  /** An object that is ready to be created. */
  public Topology(String name, TopologySpec spec) {
    getMetadata().setName(name);
    setSpec(spec);
  }

  @Override
  @Required
  public @Nullable TopologySpec getSpec() {
    return super.getSpec();
  }

  @Override
  public TopologySpec specOrEmpty() {
    return requireNonNullElseGet(getSpec(), () -> TopologySpec.builder().build());
  }

  @Override
  public Topology deepCopy() {
    return Json.copy(this);
  }
}
