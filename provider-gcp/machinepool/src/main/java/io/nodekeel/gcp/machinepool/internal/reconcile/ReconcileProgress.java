package io.nodekeel.gcp.machinepool.internal.reconcile;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.Comparators;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.gcp.machinepool.internal.BlockedException;

/** How a pass is going: the conditions that its steps have set, and how soon another is due. */
final class ReconcileProgress {
  /** How soon the next pass is due, from the latest to the most pressing. */
  enum Outcome {
    SETTLED,
    BUSY,
    FAILED
  }

  @FunctionalInterface
  interface Step {
    void run() throws CloudException, BlockedException;
  }

  private final Conditions conditions;
  private Outcome outcome = Outcome.SETTLED;

  ReconcileProgress(Conditions conditions) {
    this.conditions = conditions;
  }

  Conditions conditions() {
    return conditions;
  }

  Outcome outcome() {
    return outcome;
  }

  void markBusy() {
    outcome = Comparators.max(outcome, Outcome.BUSY);
  }

  void attemptForTemplate(Step step) {
    attempt(Conditions.TEMPLATE, "InstanceTemplateReconcileFailed", step);
  }

  void attemptForGroup(Step step) {
    attempt(Conditions.GROUP, "ManagedInstanceGroupProvisionFailed", step);
  }

  /** A step that fails becomes a condition, and the pass goes on. */
  private void attempt(String condition, String reason, Step step) {
    try {
      step.run();
    } catch (BlockedException e) {
      conditions.set(condition, false, e.reason(), nullToEmpty(e.getMessage()));
    } catch (CloudException | KubernetesClientException e) {
      outcome = Outcome.FAILED;
      conditions.set(condition, false, reason, nullToEmpty(e.getMessage()));
    }
  }
}
