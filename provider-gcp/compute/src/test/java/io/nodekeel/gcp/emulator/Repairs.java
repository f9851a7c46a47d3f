package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.InstanceGroupManager;

/** A group's repair policy, and the template from which it makes a failed VM again. */
final class Repairs {
  private Repairs() {}

  /** A JSON merge patch. Of a group's fields, only the repair policy can be patched here. */
  static void patch(Mig group, InstanceGroupManager patch) {
    if (!patch.toBuilder().clearInstanceLifecyclePolicy().build().getAllFields().isEmpty()) {
      throw new Refusal(501, "notImplemented", "The emulator patches only the repair policy");
    }
    Refusal.unless(
        patch.getInstanceLifecyclePolicy().getForceUpdateOnRepair().matches("YES|NO|"),
        "Invalid value for field 'resource.instanceLifecyclePolicy.forceUpdateOnRepair'");
    group.config.mergeFrom(patch);
  }

  /**
   * By default a VM is made again from its first template. Google does not say whether a repair
   * that is retried picks up a later template, so here it does not.
   */
  static void begin(Cloud cloud, Slot slot) {
    for (Mig group : cloud.groups.values()) {
      if (group.slots.containsValue(slot)
          && group.config.getInstanceLifecyclePolicy().getForceUpdateOnRepair().equals("YES")) {
        slot.template = cloud.template(group.config.getInstanceTemplate());
      }
    }
  }
}
