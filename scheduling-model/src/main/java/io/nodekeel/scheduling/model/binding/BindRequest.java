package io.nodekeel.scheduling.model.binding;

import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.KaiResource;

/** The scheduler's order to the binder to put one pod on one node. */
@Group("scheduling.run.ai")
@Version("v1alpha2")
@Plural("bindrequests")
public final class BindRequest extends KaiResource<BindRequestSpec, BindRequestStatus>
    implements Namespaced {
  private static final long serialVersionUID = 1L;

  /** An object with empty metadata and no spec. */
  public BindRequest() {}

  /** An object that is ready to be created. */
  public BindRequest(String namespace, String name, BindRequestSpec spec) {
    getMetadata().setNamespace(namespace);
    getMetadata().setName(name);
    setSpec(spec);
  }

  @Override
  public BindRequestSpec specOrEmpty() {
    return requireNonNullElseGet(getSpec(), () -> BindRequestSpec.builder().build());
  }

  /** The status, or an empty one if none has been written. */
  public BindRequestStatus statusOrEmpty() {
    return requireNonNullElseGet(getStatus(), () -> BindRequestStatus.builder().build());
  }

  /**
   * Whether the binder has given up. Until then the pod occupies the selected node and its GPU
   * groups, though it has no node name yet.
   */
  public boolean hasFailedForGood() {
    BindRequestStatus reported = statusOrEmpty();
    Integer limit = specOrEmpty().getBackoffLimit();
    return BindPhase.FAILED.equals(reported.getPhase())
        && (limit == null || requireNonNullElse(reported.getFailedAttempts(), 0) >= limit);
  }

  @Override
  public BindRequest deepCopy() {
    return Json.copy(this);
  }
}
