package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.cloud.compute.v1.Scheduling;

/** Combinations of properties that Compute refuses in a template. */
final class TemplateRules {
  private TemplateRules() {}

  static void check(InstanceProperties vm) {
    Scheduling scheduling = vm.getScheduling();
    Refusal.unless(
        !scheduling.getPreemptible() || scheduling.getProvisioningModel().matches("SPOT|"),
        "For preemptible, only allowed provisioning_model value is SPOT.");
  }
}
