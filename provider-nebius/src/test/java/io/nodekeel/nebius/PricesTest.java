package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.h100;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.nebius.emulator.CallFault;
import io.nodekeel.nebius.emulator.Method;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The emulator asks 23.60 an hour for eight H100s, half of that on Spot, and 0.0128 for the disk.
 */
class PricesTest {
  @AutoClose private final Rig rig = new Rig();
  private final NebiusEmulator nebius = rig.nebius;

  @Test
  void oneCallPricesEachKindOfMachineWithItsDisk() throws CloudException {
    nebius.setPricingPolicy("pricingpolicy-cap", false);

    assertThat(rig.stateOf(h100("plain")).pricePerHour()).hasValue(23.6128);
    assertThat(rig.stateOf(h100("spot").preemptible()).pricePerHour()).hasValue(11.8128);
    assertThat(rig.stateOf(h100("capped").pricingPolicy("pricingpolicy-cap")).pricePerHour())
        .hasValue(11.8128);
    assertThat(rig.takeCalls(Method.ESTIMATE_PRICE)).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "NETWORK_SSD_IO_M3, 23.76",
    "NETWORK_SSD_NON_REPLICATED, 23.67",
    "NETWORK_HDD, 23.66"
  })
  void aDisksTypeIsTranslatedByName(String type, double price) throws CloudException {
    assertThat(rig.stateOf(h100("train").bootDisk(1000, type)).pricePerHour()).hasValue(price);
  }

  @Test
  void aCalculatorThatRefusesDisksPricesTheMachineAlone() throws CloudException {
    nebius.enable(Quirk.CALCULATOR_REFUSES_DISKS);

    assertThat(rig.stateOf(h100("train")).pricePerHour()).hasValue(23.6);
  }

  @Test
  void asksForContractPricesOrNoneAndPrefersAGivenOne() throws CloudException {
    rig.set("prices", "contract");
    assertThat(rig.stateOf(h100("a")).pricePerHour()).hasValue(21.25152);
    nebius.takeCalls();

    rig.set("groups.b.price-per-hour", "19.5");
    assertThat(rig.stateOf(h100("b")).pricePerHour()).hasValue(19.5);
    rig.set("prices", "none");
    assertThat(rig.stateOf(h100("c")).pricePerHour()).isEmpty();

    assertThat(rig.takeCalls(Method.ESTIMATE_PRICE)).isEmpty();
  }

  @Test
  void spotPricesAreReadEveryFifteenMinutesAndOthersEveryHour() throws CloudException {
    NodeGroup plain = rig.connect(rig.manage(h100("plain")));
    NodeGroup spot = rig.connect(rig.manage(h100("spot").preemptible()));
    plain.refresh();
    spot.refresh();
    nebius.takeCalls();
    nebius.setSpotShare(0.75);

    assertThat(rig.readAfter(spot, ofMinutes(14)).pricePerHour()).hasValue(11.8128);
    assertThat(rig.readAfter(spot, ofMinutes(1)).pricePerHour()).hasValue(17.7128);
    rig.readAfter(plain, ofMinutes(44));
    assertThat(rig.takeCalls(Method.ESTIMATE_PRICE)).hasSize(1);
    rig.readAfter(plain, ofMinutes(1));
    assertThat(rig.takeCalls(Method.ESTIMATE_PRICE)).hasSize(1);
  }

  @Test
  void aBlockedPricingPolicyPausesGrowthAndNothingElse() throws CloudException {
    nebius.setPricingPolicy("pricingpolicy-cap", true);
    NodeGroup group = rig.connect(rig.manage(h100("spot").pricingPolicy("pricingpolicy-cap")));

    assertThat(group.refresh().growthPause())
        .get()
        .asString()
        .contains("above the cap", "pricingpolicy-cap");
    assertThat(group.refresh().shrinkPause()).isEmpty();

    nebius.setPricingPolicy("pricingpolicy-cap", false);
    assertThat(rig.readAfter(group, ofMinutes(1)).growthPause()).isEmpty();
  }

  @Test
  void aPolicyThatCanNoLongerBeReadStopsBlocking() throws CloudException {
    nebius.setPricingPolicy("pricingpolicy-cap", true);
    NodeGroup group = rig.connect(rig.manage(h100("spot").pricingPolicy("pricingpolicy-cap")));
    group.refresh();
    nebius.inject(CallFault.DENIED, 99, Method.GET_PRICING_POLICY);

    assertThat(rig.readAfter(group, ofMinutes(1)).growthPause()).isPresent();
    assertThat(rig.readAfter(group, ofMinutes(4)).growthPause()).isEmpty();
  }

  @Test
  void anInstanceInACapacityBlockIsReservedWhateverItsGroup() throws CloudException {
    String id = rig.manage(h100("train").fixedCount(2));
    nebius.placeInBlock(rig.instances(id).get(1));

    GroupState state = rig.connect(id).refresh();

    assertThat(state.capacityType()).isEqualTo(CapacityType.ON_DEMAND);
    assertThat(state.instances()).extracting(Instance::isReserved).containsExactly(false, true);
  }
}
