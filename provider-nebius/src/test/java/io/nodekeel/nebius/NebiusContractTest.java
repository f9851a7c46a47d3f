package io.nodekeel.nebius;

import static org.junit.jupiter.api.Named.named;

import io.nodekeel.nebius.emulator.Delay;
import io.nodekeel.nebius.emulator.NebiusEmulator;
import io.nodekeel.nebius.emulator.Quirk;
import io.nodekeel.nebius.emulator.VictimOrder;
import io.nodekeel.testkit.contract.CloudFixture;
import io.nodekeel.testkit.contract.ProviderContract;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The contract, under each way in which the real service might behave. The quirks are tried in
 * three sets and all at once; {@code -Dnebius.quirks=each} tries each one alone.
 */
@ParameterizedClass(name = "{0}")
@MethodSource("behaviours")
class NebiusContractTest extends ProviderContract {
  private final Consumer<NebiusEmulator> behaviour;

  NebiusContractTest(Consumer<NebiusEmulator> behaviour) {
    this.behaviour = behaviour;
  }

  static List<Named<Consumer<NebiusEmulator>>> behaviours() {
    List<Named<Consumer<NebiusEmulator>>> all = new ArrayList<>();
    for (VictimOrder order : VictimOrder.values()) {
      all.add(named("victims: " + order, nebius -> nebius.setVictimOrder(order)));
    }
    List<Quirk> known = List.of(Quirk.values());
    // Quirks that could mask each other are declared side by side, so they land in different sets.
    int sets = "each".equals(System.getProperty("nebius.quirks")) ? known.size() : 3;
    for (int set = 0; set < sets; set++) {
      List<Quirk> quirks = new ArrayList<>();
      for (int i = set; i < known.size(); i += sets) {
        quirks.add(known.get(i));
      }
      all.add(named(quirks.toString(), nebius -> quirks.forEach(nebius::enable)));
    }
    all.add(named("every quirk", nebius -> Stream.of(Quirk.values()).forEach(nebius::enable)));
    all.add(delayed(Delay.NOTICE_LOSS, Duration.ZERO));
    all.add(delayed(Delay.NOTICE_LOSS, Duration.ofMinutes(8)));
    all.add(delayed(Delay.REPLACE, Duration.ZERO));
    all.add(delayed(Delay.STATUS, Duration.ofSeconds(30)));
    all.add(delayed(Delay.LISTING, Duration.ofSeconds(30)));
    return all;
  }

  private static Named<Consumer<NebiusEmulator>> delayed(Delay delay, Duration length) {
    return named(delay + " takes " + length, nebius -> nebius.setDelay(delay, length));
  }

  @Override
  protected CloudFixture newCloud() {
    return new NebiusFixture(behaviour);
  }
}
