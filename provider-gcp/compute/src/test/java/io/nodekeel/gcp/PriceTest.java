package io.nodekeel.gcp;

import static io.nodekeel.gcp.emulator.GroupDefinition.regional;
import static io.nodekeel.gcp.emulator.GroupDefinition.zonal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.gcp.emulator.Call;
import io.nodekeel.gcp.emulator.CallFault;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import io.nodekeel.gcp.emulator.GroupDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.OptionalDouble;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PriceTest {
  private static final String REGION = ComputeEmulator.REGION;

  @AutoClose private final Rig rig = new Rig();
  private final ComputeEmulator compute = rig.compute;

  /** The totals are those that users of the real catalogue recorded, or Google's list prices. */
  @ParameterizedTest
  @CsvSource({
    "n2-standard-8, STANDARD, 0.388472",
    "a2-highgpu-1g, STANDARD, 3.67363",
    "a2-highgpu-1g, SPOT, 1.92768",
    "a2-highgpu-1g, FLEX_START, 2.02038",
    "a3-highgpu-8g, STANDARD, 88.49",
    "a3-highgpu-8g, FLEX_START, 38.32",
    "a4-highgpu-8g, SPOT, 39.6336",
    "g4-standard-48, STANDARD, 4.49993",
    "g4-standard-12, STANDARD, 1.29376"
  })
  void aVmCostsTheSumOfItsSkus(String type, String model, double dollars) throws CloudException {
    compute.setPageSize(7);
    GroupDefinition group =
        zonal("pool", type)
            .editTemplate(vm -> vm.getSchedulingBuilder().setProvisioningModel(model));

    assertThat(priceOf(group)).hasValueCloseTo(dollars, within(0.0001));
  }

  /** The descriptions are real. Each vCPU costs 1 and each GiB 0.01, to show what was matched. */
  @ParameterizedTest
  @CsvSource({
    "n1-standard-4, N1 Predefined Instance, 4.15",
    "custom-4-8192, Custom Instance, 4.08",
    "n2-custom-4-8192, N2 Custom Instance, 4.08",
    "e2-custom-4-8192, E2 Instance, 4.08",
    "e2-small, E2 Instance, 0.52",
    "n2d-standard-4, N2D AMD Instance, 4.16",
    "t2a-standard-4, T2A Arm Instance, 4.16",
    "c2-standard-4, Compute optimized, 4.16"
  })
  void eachSeriesIsFoundUnderItsOwnWords(String type, String words, double dollars)
      throws CloudException {
    addCoreAndRam(words);

    assertThat(priceOf(zonal("pool", type))).hasValueCloseTo(dollars, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({
    "a3-megagpu-8g, A3Plus, Nvidia H100 80GB Mega GPU, 1027.3775",
    "a3-megagpu-8g, A3Plus, Nvidia H100 80GB Plus GPU, 1027.3775",
    "a3-ultragpu-8g, A3Ultra, H200 141GB GPU, 1054.8351",
    "a2-ultragpu-1g, A2, Nvidia Tesla A100 80GB GPU, 113.7"
  })
  void similarGpusAreToldApart(String type, String series, String gpu, double dollars)
      throws CloudException {
    addCoreAndRam(series + " Instance");
    compute.addSku(gpu + " running in Americas", REGION, "h", "100");

    assertThat(priceOf(zonal("pool", type))).hasValueCloseTo(dollars, within(0.0001));
  }

  @Test
  void attachedGpusAndLocalSsdsAreAdded() throws CloudException {
    addCoreAndRam("N1 Predefined Instance");
    compute.addSku("Nvidia Tesla T4 GPU running in Americas", REGION, "h", "0.35");
    GroupDefinition group =
        zonal("pool", "n1-standard-4")
            .editTemplate(
                vm -> {
                  vm.addGuestAcceleratorsBuilder()
                      .setAcceleratorType("nvidia-tesla-t4")
                      .setAcceleratorCount(2);
                  vm.addDisksBuilder().setType("SCRATCH");
                });

    assertThat(priceOf(group)).hasValueCloseTo(4.15 + 0.7 + 375 * 0.08 / 730, within(1e-9));
  }

  @Test
  void memoryThatIsPricedByTheDecimalGigabyteIsConverted() throws CloudException {
    compute.addSku("C4D Instance Core running in Americas", REGION, "h", "1");
    compute.addSku("C4D Instance Ram running in Americas", REGION, "GBy.h", "0.003495578");

    assertThat(priceOf(zonal("pool", "c4d-standard-4")))
        .hasValueCloseTo(4 + 16 * 1.073741824 * 0.003495578, within(1e-9));
  }

  @Test
  void otherRegionsAndOtherWaysToPayAreIgnored() throws CloudException {
    compute.addSku("N2 Instance Core running in Paris", "europe-west9", "h", "9");
    compute.addSku("N2 Sole Tenancy Instance Core running in Americas", REGION, "h", "9");
    compute.addSku("Commitment v1: N2 Cpu in Americas for 1 Year", REGION, "h", "9");
    compute.addSku("Reserved N2 Core in Americas", REGION, "h", "9");
    compute.addSku("N2 Instance Core running in Americas in Calendar Mode", REGION, "h", "9");

    assertThat(priceOf(regional("pool", "n2-standard-8"))).hasValueCloseTo(0.388472, within(1e-9));
  }

  @Test
  void aVmWithAPartThatHasNoSkuHasNoPrice() throws CloudException {
    addCoreAndRam("G2 Instance");
    addCoreAndRam("N2 Custom Instance");

    assertThat(priceOf(zonal("l4", "g2-standard-8"))).isEmpty();
    assertThat(priceOf(zonal("spot", "n2-standard-8").spot())).isEmpty();
    assertThat(priceOf(zonal("extended", "n2-custom-2-65536-ext"))).isEmpty();
  }

  @Test
  void flexStartWithoutSkusOfItsOwnCostsTheOnDemandPrice() throws CloudException {
    assertThat(priceOf(zonal("pool", "g4-standard-48").flexStart()))
        .hasValueCloseTo(4.49993, within(1e-9));
  }

  @Test
  void aSpotPriceIsTheOneInForceInComputesHistory() throws CloudException {
    Instant now = rig.clock.instant();
    compute.setSpotPrice("n2-standard-32", now.minus(Duration.ofDays(40)), "0.9");
    compute.setSpotPrice("n2-standard-32", now.minus(Duration.ofDays(9)), "0.47872");
    compute.setSpotPrice("n2-standard-32", now.plus(Duration.ofHours(12)), "1.25");
    NodeGroup group = rig.manage(zonal("pool", "n2-standard-32").spot());

    assertThat(group.refresh().pricePerHour()).hasValue(0.47872);
    assertThat(compute.takeCalls()).noneMatch(call -> call.is("skus"));

    rig.clock.advance(Duration.ofHours(13));
    assertThat(group.refresh().pricePerHour()).hasValue(1.25);
  }

  @Test
  void withoutTheHistoryASpotPriceComesFromTheCatalogue() throws CloudException {
    compute.setSpotPrice("a2-highgpu-1g", Instant.EPOCH, "9");
    compute.revoke("compute.advice.capacityHistory");

    assertThat(priceOf(zonal("pool", "a2-highgpu-1g").spot()))
        .hasValueCloseTo(1.92768, within(1e-9));
  }

  @ParameterizedTest
  @CsvSource({"group-defaults.price-per-hour, 2.5, 2.5", "prices, none, -1"})
  void settingsWinAndNothingIsLookedUp(String key, String value, double shown)
      throws CloudException {
    rig.settings.put(key, value);

    assertThat(priceOf(zonal("pool", "a2-highgpu-1g").spot()).orElse(-1)).isEqualTo(shown);
    assertThat(compute.takeCalls())
        .noneMatch(call -> call.is("skus") || call.is("capacityHistory"));
  }

  @Test
  void theCatalogueIsReadOnceADayForAllGroupsAndAFailedPageKeepsTheOldPrices()
      throws CloudException {
    rig.add(zonal("a", "n2-standard-8"), 0, 1);
    rig.add(regional("b", "a2-highgpu-1g"), 0, 1);
    List<NodeGroup> groups = rig.connect().nodeGroups();
    for (NodeGroup group : groups) {
      assertThat(rig.muchLater(group).pricePerHour()).isPresent();
    }
    assertThat(compute.takeCalls()).filteredOn(call -> call.is("skus")).hasSize(1);

    compute.addSku("N2 Instance Core running in Americas", REGION, "h", "1");
    compute.setPageSize(7);
    compute.inject(CallFault.UNAVAILABLE, 1, Call::isLaterPage);
    rig.clock.advance(Duration.ofDays(1));

    assertThat(groups.get(0).refresh().pricePerHour()).hasValueCloseTo(0.388472, within(1e-9));
    assertThat(rig.muchLater(groups.get(0)).pricePerHour()).hasValueCloseTo(8.135584, within(1e-9));
  }

  private void addCoreAndRam(String words) {
    compute.addSku(words + " Core running in Americas", REGION, "h", "1");
    compute.addSku(words + " Ram running in Americas", REGION, "GiBy.h", "0.01");
  }

  private OptionalDouble priceOf(GroupDefinition definition) throws CloudException {
    return rig.manage(definition).refresh().pricePerHour();
  }
}
