package io.nodekeel.engine;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.policy.ScalingPolicyFactory;
import io.nodekeel.engine.internal.classic.ClassicPolicy;
import io.nodekeel.engine.internal.config.EngineSettings;
import io.nodekeel.engine.internal.config.PolicyPlugins;
import io.nodekeel.engine.internal.config.ValueSettings;
import io.nodekeel.engine.internal.policy.DefaultPolicy;
import io.nodekeel.engine.internal.policy.cost.CostOptions;
import io.nodekeel.engine.internal.policy.cost.Valuation;
import java.util.OptionalDouble;

/** The built-in scaling policies, and those on the class path. Thread-safe. */
public final class Policies {
  /** Nodekeel's own: cheapest first, and aware of gangs, queues and shared GPUs. */
  public static final String DEFAULT = "default";

  /** Cluster Autoscaler's documented defaults, as a baseline. It has no settings. */
  public static final String CLASSIC = "classic";

  /** As {@link #CLASSIC}, but with Cluster Autoscaler's price expander. */
  public static final String CLASSIC_PRICE = "classic-price";

  private Policies() {}

  /** The built-in policies. Later releases may add to them. */
  public static ImmutableList<String> names() {
    return EngineSettings.POLICY_NAMES;
  }

  /**
   * A policy by name, for a host that wraps it in its own. Any but the built-in ones comes from a
   * {@link ScalingPolicyFactory} on the calling thread's context class loader.
   *
   * @throws ConfigException if there is none of this name, or a setting of it is bad
   */
  public static ScalingPolicy create(String name, Settings settings) {
    return create(name, settings, new PolicyPlugins(contextClassLoader()));
  }

  static ClassLoader contextClassLoader() {
    return requireNonNullElse(
        Thread.currentThread().getContextClassLoader(), Policies.class.getClassLoader());
  }

  static ScalingPolicy create(String name, Settings settings, PolicyPlugins plugins) {
    return switch (name) {
      case DEFAULT ->
          new DefaultPolicy(
              settings.get(EngineSettings.BATCH_DELAY),
              settings.get(EngineSettings.WELL_USED),
              settings.get(EngineSettings.REPLACE),
              settings.get(EngineSettings.CLOSE),
              new CostOptions(
                  settings.get(EngineSettings.HEADROOM),
                  settings.get(EngineSettings.MOVE_TO_SPOT),
                  settings.get(EngineSettings.BALANCE),
                  new Valuation(
                      Valuation.Preference.valueOf(
                          Ascii.toUpperCase(settings.get(ValueSettings.PREFERENCE))),
                      settings
                          .find(ValueSettings.WAITING_MINUTE)
                          .map(OptionalDouble::of)
                          .orElse(OptionalDouble.empty()),
                      settings
                          .find(ValueSettings.EVICTION)
                          .map(OptionalDouble::of)
                          .orElse(OptionalDouble.empty())),
                  settings.get(ValueSettings.MOVES_PER_DAY)));
      case CLASSIC -> ClassicPolicy.withDefaultFlags();
      case CLASSIC_PRICE -> ClassicPolicy.withPriceExpander();
      default -> plugins.create(name, settings, create(DEFAULT, settings, plugins));
    };
  }
}
