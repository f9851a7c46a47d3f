package io.nodekeel.gcp.internal.group;

import com.google.cloud.compute.v1.InstanceGroupManager;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Groups;
import java.util.Set;

/** The way in which a group can add VMs. */
enum Growth {
  /** Each VM by itself, as capacity allows. */
  INDIVIDUAL,
  /** All or none, by a resize request. */
  RESIZE_REQUEST,
  /** All or none, and only from size 0. */
  BULK;

  static Growth of(GroupName name, InstanceGroupManager group, TemplateInfo template) {
    if (group.getTargetSizePolicy().getMode().equals("BULK")) {
      return BULK;
    }
    return Groups.keepsToOneZone(name, group)
            && template.queues()
            && group.getInstanceLifecyclePolicy().getDefaultActionOnFailure().equals("DO_NOTHING")
            && !group.getUpdatePolicy().getType().equals("PROACTIVE")
            && !group.getStandbyPolicy().getMode().equals("SCALE_OUT_POOL")
        ? RESIZE_REQUEST
        : INDIVIDUAL;
  }

  /** Only a resize request is cancelled under a precondition, which spares VMs that just came. */
  Set<GroupState.Trait> traits() {
    return switch (this) {
      case INDIVIDUAL -> Set.of(GroupState.Trait.BEST_EFFORT_WITHDRAWAL);
      case RESIZE_REQUEST -> Set.of(GroupState.Trait.ATOMIC_GROWTH);
      case BULK -> Set.of(GroupState.Trait.ATOMIC_GROWTH, GroupState.Trait.BEST_EFFORT_WITHDRAWAL);
    };
  }
}
