package io.nodekeel.scheduling.model.shard;

import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.KaiResource;
import io.nodekeel.scheduling.model.OperatorStatus;

/** One scheduler and the node pool that it serves. */
@Group("kai.scheduler")
@Version("v1")
@Plural("schedulingshards")
public final class SchedulingShard extends KaiResource<SchedulingShardSpec, OperatorStatus> {
  private static final long serialVersionUID = 1L;

  /** An object with empty metadata and no spec. */
  public SchedulingShard() {}

  /** An object that is ready to be created. */
  public SchedulingShard(String name, SchedulingShardSpec spec) {
    getMetadata().setName(name);
    setSpec(spec);
  }

  @Override
  public SchedulingShardSpec specOrEmpty() {
    return requireNonNullElseGet(getSpec(), () -> SchedulingShardSpec.builder().build());
  }

  /** The status, or an empty one if none has been written. */
  public OperatorStatus statusOrEmpty() {
    return requireNonNullElseGet(getStatus(), () -> OperatorStatus.builder().build());
  }

  @Override
  public SchedulingShard deepCopy() {
    return Json.copy(this);
  }
}
