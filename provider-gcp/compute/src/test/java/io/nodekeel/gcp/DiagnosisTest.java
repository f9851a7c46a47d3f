package io.nodekeel.gcp;

import static io.nodekeel.gcp.emulator.GroupDefinition.regional;
import static io.nodekeel.gcp.emulator.GroupDefinition.zonal;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnosisTest {
  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;

  @BeforeEach
  void addGroupsOfEachKind() {
    rig.settings.put("group-defaults.allow-gke", "true");
    rig.add(zonal("pool", "a2-highgpu-1g").spot().gke("gpu"), 0, 4);
    rig.add(regional("wide", "n2-standard-8"), 0, 4);
    compute.setGkeAutoscaling("gpu", false);
  }

  @Test
  void aSoundAccountPassesEveryCheckAndNothingChanges() throws CloudException {
    assertThat(rig.connect().diagnose())
        .hasSizeGreaterThan(10)
        .allMatch(finding -> finding.level() == Finding.Level.OK)
        .extracting(Finding::subject)
        .doesNotHaveDuplicates();
    assertThat(rig.changes()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "compute.instanceGroupManagers.list, ERROR",
    "compute.instanceGroupManagers.get, ERROR",
    "compute.instanceGroupManagers.update, ERROR",
    "compute.instanceTemplates.get, ERROR",
    "compute.machineTypes.get, ERROR",
    "compute.instances.get, ERROR",
    "compute.zoneOperations.get, ERROR",
    "compute.regionOperations.get, ERROR",
    "compute.zoneOperations.list, WARNING",
    "compute.regionOperations.list, WARNING",
    "compute.instances.list, WARNING",
    "compute.reservations.list, WARNING",
    "compute.regions.get, WARNING",
    "compute.advice.capacity, WARNING",
    "compute.advice.capacityHistory, WARNING",
    "container.clusters.get, WARNING"
  })
  void aMissingPermissionIsNamedAndNoOtherIs(String permission, Finding.Level level)
      throws CloudException {
    compute.revoke(permission);

    assertThat(problems())
        .isNotEmpty()
        .allSatisfy(
            finding -> {
              assertThat(finding.subject() + " ").startsWith(permission + " ");
              assertThat(finding.level()).isEqualTo(level);
            });
  }

  @Test
  void aCheckThatCannotBeMadeIsAWarning() throws CloudException {
    compute.inject(CallFault.FORBIDDEN, 9, call -> call.path().endsWith(":testIamPermissions"));
    compute.inject(CallFault.UNAVAILABLE, 1, call -> call.path().contains("/instances/"));

    assertThat(problems())
        .hasSize(2)
        .allMatch(finding -> finding.level() == Finding.Level.WARNING)
        .anyMatch(finding -> finding.message().contains("Resource Manager API"));
  }

  @Test
  void aGroupWithoutAPriceIsAWarning() throws CloudException {
    String id = rig.add(zonal("l4", "g2-standard-8"), 0, 1);
    assertThat(problems()).singleElement().asString().contains(id, "price-per-hour");

    compute.inject(CallFault.FORBIDDEN, 9, call -> call.is("skus"));
    assertThat(problems()).first().asString().contains("WARNING", "Cloud Billing API");

    rig.settings.put("prices", "none");
    assertThat(problems()).isEmpty();
  }

  @Test
  void rivalAutoscalersAreWarnedOf() throws CloudException {
    compute.setGkeAutoscaling("default-pool", true);
    compute.setGkeAutoProvisioning(true);
    compute.editGroup(
        "wide_us-central1", group -> group.getStatusBuilder().setAutoscaler("autoscalers/by-cpu"));

    assertThat(problems())
        .allMatch(finding -> finding.level() == Finding.Level.WARNING)
        .map(Finding::toString)
        .satisfiesExactlyInAnyOrder(
            text -> assertThat(text).contains("default-pool", "auto-provisioning"),
            text -> assertThat(text).contains("wide_us-central1", "by-cpu"));
  }

  private List<Finding> problems() throws CloudException {
    return rig.connect().diagnose().stream()
        .filter(finding -> finding.level() != Finding.Level.OK)
        .toList();
  }
}
