package io.nodekeel.gcp.machinepool.internal.reconcile;

import com.google.common.base.CaseFormat;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.gcp.internal.api.Member;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Sums up a group's VMs in the pool's conditions. */
final class InstanceReport {
  private InstanceReport() {}

  static void write(List<Member> listed, Predicate<Member> outdated, ReconcileProgress progress) {
    List<Member> staying = listed.stream().filter(member -> !member.isLeaving()).toList();
    writeReadiness(staying, progress.conditions());
    writeFreshness(
        staying.stream().filter(outdated).count(), staying.size(), progress.conditions());
    if (staying.size() < listed.size() || staying.stream().anyMatch(InstanceReport::isOnItsWay)) {
      progress.markBusy();
    }
  }

  private static void writeReadiness(List<Member> staying, Conditions conditions) {
    long waiting =
        staying.stream().filter(member -> member.state() != Instance.State.RUNNING).count();
    Optional<CloudError> error =
        staying.stream().flatMap(member -> member.error().stream()).findFirst();
    String reason =
        error
            .map(
                cause ->
                    CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, cause.kind().name()))
            .orElse(waiting == 0 ? "Running" : "NotRunning");
    String message =
        "%s of %s VMs do not run%s"
            .formatted(
                waiting, staying.size(), error.map(cause -> ": " + cause.message()).orElse(""));
    conditions.set(Conditions.INSTANCES, waiting == 0, reason, waiting == 0 ? "" : message);
  }

  private static void writeFreshness(long outdated, int all, Conditions conditions) {
    if (outdated == 0) {
      conditions.set(Conditions.UP_TO_DATE, true, "UpToDate", "");
    } else {
      conditions.set(
          Conditions.UP_TO_DATE,
          false,
          "Outdated",
          outdated + " of " + all + " VMs were made from an earlier spec, and are not replaced");
    }
  }

  private static boolean isOnItsWay(Member member) {
    return member.state() == Instance.State.CREATING && member.error().isEmpty();
  }
}
