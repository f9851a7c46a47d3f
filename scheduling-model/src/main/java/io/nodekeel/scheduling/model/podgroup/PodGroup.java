package io.nodekeel.scheduling.model.podgroup;

import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.KaiResource;

/** Pods that are scheduled together. A pod joins through the annotation {@code pod-group-name}. */
@Group("scheduling.run.ai")
@Version("v2alpha2")
@Plural("podgroups")
@ShortNames("pg")
public final class PodGroup extends KaiResource<PodGroupSpec, PodGroupStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** An object with empty metadata and no spec. */
  public PodGroup() {}

  /** An object that is ready to be created. */
  public PodGroup(String namespace, String name, PodGroupSpec spec) {
    getMetadata().setNamespace(namespace);
    getMetadata().setName(name);
    setSpec(spec);
  }

  @Override
  public PodGroupSpec specOrEmpty() {
    return requireNonNullElseGet(getSpec(), () -> PodGroupSpec.builder().build());
  }

  /** The status, or an empty one if none has been written. */
  public PodGroupStatus statusOrEmpty() {
    return requireNonNullElseGet(getStatus(), () -> PodGroupStatus.builder().build());
  }

  @Override
  public PodGroup deepCopy() {
    return Json.copy(this);
  }
}
