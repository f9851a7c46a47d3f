package io.nodekeel.scheduling.model.queue;

import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.KaiResource;

/**
 * A share of the cluster: a guarantee and a cap for CPU, memory and GPUs. Queues form a tree, and
 * jobs go to its leaves.
 */
@Group("scheduling.run.ai")
@Version("v2")
@Plural("queues")
@AdditionalPrinterColumn(name = "Priority", jsonPath = ".spec.priority")
@AdditionalPrinterColumn(name = "Parent", jsonPath = ".spec.parentQueue")
@AdditionalPrinterColumn(name = "Children", jsonPath = ".status.childQueues")
@AdditionalPrinterColumn(name = "DisplayName", jsonPath = ".spec.displayName")
public final class Queue extends KaiResource<QueueSpec, QueueStatus> {
  private static final long serialVersionUID = 1L;

  /** An object with empty metadata and no spec. */
  public Queue() {}

  /** An object that is ready to be created. */
  public Queue(String name, QueueSpec spec) {
    getMetadata().setName(name);
    setSpec(spec);
  }

  @Override
  public QueueSpec specOrEmpty() {
    return requireNonNullElseGet(getSpec(), () -> QueueSpec.builder().build());
  }

  /** The status, or an empty one if none has been written. */
  public QueueStatus statusOrEmpty() {
    return requireNonNullElseGet(getStatus(), () -> QueueStatus.builder().build());
  }

  @Override
  public Queue deepCopy() {
    return Json.copy(this);
  }
}
