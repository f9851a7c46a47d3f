package io.nodekeel.gcp.internal.group;

import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;

import com.google.cloud.compute.v1.InstanceGroupManager;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.gcp.internal.api.Failures;
import io.nodekeel.gcp.internal.api.Member;
import java.util.List;
import java.util.Optional;

/**
 * A group as it was just read.
 *
 * @param staying the listed members, apart from the standby pool, that neither Compute nor we know
 *     to be on their way out
 * @param standby the provider IDs of the standby pool
 * @param contents the listing, with our recent changes laid over it
 */
record GroupSnapshot(
    InstanceGroupManager group,
    TemplateInfo template,
    Growth growth,
    List<Member> staying,
    List<String> standby,
    InstanceCache.Contents contents) {
  static boolean isInBulkOperation(InstanceGroupManager group) {
    return group.getStatus().getBulkInstanceOperation().getInProgress();
  }

  int size() {
    return contents.targetSize();
  }

  List<Member> unfulfilled() {
    return staying.stream().filter(Member::isUnfulfilled).toList();
  }

  /** Whether it is in bulk mode and none of its instances has a VM yet. */
  boolean awaitsBulk() {
    return growth == Growth.BULK && !staying.isEmpty() && unfulfilled().size() == staying.size();
  }

  /** Why bulk mode keeps it from growing. */
  Optional<String> bulkPause() {
    if (growth != Growth.BULK || size() == 0) {
      return Optional.empty();
    } else if (!awaitsBulk()) {
      return Optional.of("a group in bulk mode grows only from size 0");
    }
    var check = group.getStatus().getBulkInstanceOperation().getLastProgressCheck();
    return Optional.of(
        "its bulk operation waits for "
            + size()
            + " VMs"
            + Failures.mostSpecific(check.getError().getErrorsList(), TRANSIENT)
                .map(error -> " (" + error + ")")
                .orElse(""));
  }
}
