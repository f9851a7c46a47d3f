package io.nodekeel.gcp;

import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static io.nodekeel.api.provider.CloudError.Kind.NOT_FOUND;
import static io.nodekeel.gcp.Rig.assertFails;
import static io.nodekeel.gcp.Rig.resize;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.GroupDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest {
  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;

  @Test
  void groupsAreNamedOrFoundByPrefixAndTheirOwnSettingsWin() throws CloudException {
    Stream.of("gpu-a", "gpu-b", "cpu", "other-gpu-")
        .map(name -> name + "1")
        .forEach(name -> compute.addGroup(zonal(name)));
    compute.addGroup(GroupDefinition.regional("gpu-a1", "g2-standard-8"));
    compute.setPageSize(2);
    rig.settings.putAll(
        Map.of(
            "name-prefixes",
            "gpu-",
            "group-defaults.max-size",
            "3",
            "groups.cpu1.max-size",
            "9",
            "groups.gpu-a1.price-per-hour",
            "0.85",
            "groups.gpu-a1_us-central1.max-size",
            "5"));

    List<String> found = new ArrayList<>();
    for (NodeGroup group : rig.connect().nodeGroups()) {
      GroupState state = group.refresh();
      found.add(group.id() + " " + state.maxSize() + " " + state.pricePerHour().orElse(-1));
    }

    assertThat(found)
        .containsExactlyInAnyOrder(
            "gpu-a1_us-central1-a 3 0.85",
            "gpu-b1_us-central1-a 3 -1.0",
            "cpu1_us-central1-a 9 -1.0",
            "gpu-a1_us-central1 5 0.85");
    assertThat(rig.changes()).isEmpty();
  }

  @Test
  void groupsComeAndGoAndKeepTheirIdentity() throws CloudException {
    rig.settings.put("groups.late.max-size", "1");
    CloudProvider provider = rig.connect();
    assertThat(provider.nodeGroups()).isEmpty();

    String id = compute.addGroup(zonal("late"));
    NodeGroup group = provider.nodeGroups().get(0);
    assertThat(provider.nodeGroups()).containsExactly(group);

    compute.deleteGroup(id);
    assertFails(NOT_FOUND, "late", group::refresh);
    assertThat(provider.nodeGroups()).isEmpty();
  }

  @Test
  void anAutoscalerThatIsAttachedLaterStopsEveryChange() throws CloudException {
    NodeGroup group = rig.manage(zonal("l4"));
    group.refresh();

    compute.editGroup(
        group.id(),
        edited -> edited.getStatusBuilder().setAutoscaler("zones/z/autoscalers/by-cpu"));

    assertFails(INVALID, "autoscaler by-cpu is attached", group::refresh);
    assertFails(INVALID, "autoscaler by-cpu is attached", () -> group.grow(resize(0, 1)));
    assertThat(rig.changes()).isEmpty();
  }

  @Test
  void aRegionalGroupThatRebalancesIsRefused() throws CloudException {
    NodeGroup group =
        rig.manage(
            GroupDefinition.regional("l4", "g2-standard-8")
                .editGroup(edited -> edited.clearUpdatePolicy()));

    assertFails(INVALID, "redistribution type to NONE", group::refresh);
  }

  @Test
  void aGroupOfGkeNeedsConsent() throws CloudException {
    NodeGroup group =
        rig.manage(zonal("gke-pool").editTemplate(edited -> edited.putLabels("goog-gke-node", "")));
    assertFails(INVALID, "allow-gke", group::refresh);

    rig.settings.put("groups.gke-pool.allow-gke", "true");

    assertThat(rig.reconnect(group.id()).refresh().template()).isPresent();
  }

  @Test
  void aGkePoolIsRefusedForAsLongAsGkeAutoscalesIt() throws CloudException {
    rig.settings.put("group-defaults.allow-gke", "true");
    compute.setGkeAutoscaling("gpu", true);
    compute.setGkeAutoscaling("gpu-2", true);
    NodeGroup group = rig.manage(zonal("gke-pool").gke("gpu"));

    assertFails(INVALID, "GKE autoscales its node pool gpu;", () -> group.grow(resize(0, 1)));
    compute.inject(CallFault.UNAVAILABLE, 1, call -> call.path().contains("/clusters/"));
    assertFails(INVALID, "GKE autoscales", () -> rig.muchLater(group));
    assertThat(rig.changes()).isEmpty();

    compute.setGkeAutoscaling("gpu", false);
    assertThat(rig.muchLater(group).targetSize()).isZero();
  }

  @Test
  void aMachinePoolThatHoldsItsSizeIsRefused() throws CloudException {
    NodeGroup group =
        rig.manage(
            zonal("pool")
                .editTemplate(edited -> edited.putLabels("nodekeel-v1-fixed-size", "true")));

    assertFails(INVALID, "replicas-managed-by", () -> group.grow(resize(0, 1)));
  }

  @Test
  void boundsThatCrossAreRefused() throws CloudException {
    assertFails(
        INVALID,
        "min-size is above its max-size; see ",
        rig.reconnect(rig.add(zonal("l4"), 3, 2))::refresh);
  }

  @ParameterizedTest
  @CsvSource({
    "project, 123456789, project's ID",
    "locations, 'us-central1-a,Iowa', zones and regions",
    "endpoint, http://compute.invalid, https URL",
    "billing-endpoint, http://billing.invalid, https URL",
    "prices, contract, list or none",
    "name-prefixes, gpu-*, without wildcards",
    "name-prefixes, gpu-, needs provider.group-defaults.max-size",
    "groups.l4.price-per-hour, $3, not negative",
    "access-token, two words, one word",
    "credentials-file, key.json, not both"
  })
  void badSettingsAreNamed(String key, String value, String words) {
    rig.settings.put(key, value);

    assertThatThrownBy(rig::connect)
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(words);
  }

  private static GroupDefinition zonal(String name) {
    return GroupDefinition.zonal(name, "g2-standard-8");
  }
}
