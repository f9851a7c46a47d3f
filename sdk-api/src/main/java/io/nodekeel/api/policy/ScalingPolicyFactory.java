package io.nodekeel.api.policy;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import java.util.List;

/**
 * The entry point of a policy plug-in, listed in {@code
 * META-INF/services/io.nodekeel.api.policy.ScalingPolicyFactory}. It needs a public constructor
 * without arguments. Implementations are thread-safe.
 */
public interface ScalingPolicyFactory {
  /** What a policy is made from. Immutable. Implemented by the engine only. */
  interface Context {
    /** The values under {@code policies.NAME.}, with that prefix cut off. */
    Settings settings();

    /** The default policy as the user's settings configure it, for a policy that wraps it. */
    ScalingPolicy defaultPolicy();
  }

  /** The value of the setting {@code policy} that selects this plug-in, in any letter case. */
  String name();

  /** The keys that it accepts under {@code policies.NAME.}. Any other is refused. */
  default List<Setting<?>> settings() {
    return List.of();
  }

  /**
   * Creates the policy, once for each autoscaler.
   *
   * @throws ConfigException if the settings cannot be used
   */
  ScalingPolicy create(Context context);
}
