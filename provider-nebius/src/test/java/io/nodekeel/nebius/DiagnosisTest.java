package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.h100;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.Finding.Level;
import io.nodekeel.nebius.emulator.Call;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.GroupDefinition;
import io.nodekeel.nebius.emulator.GroupView;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiagnosisTest {
  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;
  private final String id =
      rig.manage(
          h100("train")
              .drivers("cuda13.0")
              .fixedCount(2)
              .gpuCluster("computegpucluster-a")
              .pricingPolicy("pricingpolicy-cap"));

  DiagnosisTest() {
    nebius.addGpuCluster("computegpucluster-a", "fabric-2");
    nebius.setPricingPolicy("pricingpolicy-cap", false);
  }

  @Test
  void makesEveryKindOfReadingThatScalingDoesAndNoChange() throws CloudException {
    GroupView before = nebius.group(id);

    List<Finding> findings = rig.connect().diagnose();

    assertThat(findings)
        .map(Finding::toString)
        .contains("OK resizing " + id + ": Nebius's preflight check accepts a count of 3");
    assertThat(findings)
        .filteredOn(finding -> finding.level() != Level.OK)
        .extracting(Finding::subject)
        .containsExactly("deleting instances");
    assertThat(nebius.group(id)).isEqualTo(before);
    assertThat(nebius.takeCalls())
        .extracting(Call::method)
        .hasSameElementsAs(
            EnumSet.complementOf(
                EnumSet.of(
                    Method.UPDATE_GROUP,
                    Method.DELETE_INSTANCE,
                    Method.GET_OPERATION,
                    Method.EXCHANGE_TOKEN)));
  }

  @ParameterizedTest
  @CsvSource({
    "PREFLIGHT_CHECK, ERROR, resizing",
    "GET_GROUP, ERROR, resizing",
    "GET_INSTANCES, ERROR, reading instances by id",
    "LIST_OPERATIONS, WARNING, reading operations",
    "GET_PLATFORM, WARNING, reading platforms",
    "ESTIMATE_PRICE, WARNING, reading prices",
    "GET_PRICING_POLICY, WARNING, reading pricing policies",
    "LIST_ADVICE, WARNING, reading capacity advice",
    "GET_GPU_CLUSTER, WARNING, reading capacity advice",
    "LIST_QUOTAS, WARNING, reading quotas",
    "LIST_MAINTENANCE, WARNING, reading maintenance events",
    "GET_CLUSTER, WARNING, other autoscalers"
  })
  void aMissingPermissionIsAnErrorOnlyIfScalingNeedsIt(Method method, Level level, String subject)
      throws CloudException {
    nebius.inject(CallFault.DENIED, 99, method);

    assertThat(complaints())
        .singleElement()
        .asString()
        .startsWith(level + " " + subject)
        .contains("PERMISSION_DENIED");
  }

  @Test
  void aServiceWithoutThePreflightCheckLeavesResizingUntested() throws CloudException {
    nebius.enable(Quirk.PREFLIGHT_IS_UNIMPLEMENTED);

    assertThat(complaints())
        .singleElement()
        .asString()
        .startsWith("WARNING resizing " + id + ": not tested");
  }

  @Test
  void passesOnNebiusObjectionsButNoCloudInit() throws CloudException {
    nebius.objectInPreflight(id, true, "the subnet is full");
    assertThat(complaints())
        .containsExactly(
            "ERROR resizing " + id + ": Nebius objects to a count of 3: the subnet is full");

    nebius.objectInPreflight(
        id, false, "cloud_init_user_data is odd: " + NebiusEmulator.CLOUD_INIT);
    assertThat(complaints())
        .singleElement()
        .asString()
        .startsWith("WARNING")
        .doesNotContain(NebiusEmulator.CLOUD_INIT);
  }

  @Test
  void warnsOfRivalsAndAdoptsNothing() throws CloudException {
    String rival = nebius.addGroup(h100("theirs").autoscaling(0, 3));
    String adopted = nebius.addGroup(h100("ours").drivers("cuda13.0").autoscaling(0, 3));
    rig.set("groups.ours.adopt", true);
    nebius.installKarpenter();

    assertThat(complaints())
        .satisfiesExactly(
            text -> assertThat(text).startsWith("WARNING adopting " + adopted),
            text ->
                assertThat(text)
                    .startsWith("WARNING other autoscalers")
                    .contains(rival)
                    .doesNotContain(adopted),
            text -> assertThat(text).startsWith("WARNING other autoscalers").contains("Karpenter"));
    assertThat(rig.takeChanges()).isEmpty();
  }

  @Test
  void saysWhatMustRunOnNodesWithoutTheDevicePlugIn() throws CloudException {
    String bare = rig.manage(h100("bare"));
    String dra = rig.manage(h100("dra").dra());
    rig.manage(GroupDefinition.of("web", "cpu-d3", "16vcpu-64gb"));

    assertThat(complaints())
        .satisfiesExactly(
            text -> assertThat(text).contains(bare, "GPU Operator"),
            text -> assertThat(text).contains(dra, "DRA driver"));
  }

  /** What is not OK, apart from the one permission that can never be tested. */
  private List<String> complaints() throws CloudException {
    return rig.connect().diagnose().stream()
        .filter(
            finding ->
                finding.level() != Level.OK && !finding.subject().equals("deleting instances"))
        .map(Finding::toString)
        .toList();
  }
}
