package io.nodekeel.simulator.providers;

import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.ProviderCatalog;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.simulator.internal.faults.world.Cloud;
import io.nodekeel.simulator.internal.faults.world.Pool;
import io.nodekeel.simulator.internal.faults.world.SeededRandom;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import java.time.Clock;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Runs the fault simulation against a cloud's emulator, through the real provider. */
abstract class EmulatedCloud implements Cloud {
  private static final ProviderCatalog CATALOG =
      ProviderCatalog.discover(EmulatedCloud.class.getClassLoader());

  final SimulationContext context;
  final Map<String, String> settings = new TreeMap<>();

  EmulatedCloud(SimulationContext context) {
    this.context = context;
  }

  @Override
  public CloudProvider connect(Clock clock, StateStore store) {
    return CATALOG
        .factory(settings.get("provider.name"))
        .create(
            ProviderContext.of(
                Settings.of(settings).section("provider"), clock, Runnable::run, store));
  }

  Pool optIn(Pool pool) {
    if (pool.optedIn()) {
      String prefix = "provider.groups." + pool.id();
      settings.put(prefix + ".min-size", Integer.toString(pool.min()));
      settings.put(prefix + ".max-size", Integer.toString(pool.max()));
      settings.put(prefix + ".price-per-hour", Double.toString(pool.price()));
    }
    return pool;
  }

  /**
   * Picks calls at random. They arrive on the emulator's threads, so this has its own generator.
   */
  <C> Predicate<C> some(double share) {
    SeededRandom random = new SeededRandom(context.random().between(0, 1 << 30));
    return call -> random.chance(share);
  }
}
