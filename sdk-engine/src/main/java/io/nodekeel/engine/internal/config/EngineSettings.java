package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.api.policy.Headroom;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The settings that apply to the whole autoscaler. */
public final class EngineSettings {
  private static final Duration SECOND = Duration.ofSeconds(1);

  public static final ImmutableList<String> POLICY_NAMES =
      ImmutableList.of("default", "classic", "classic-price");

  public static final Setting<String> PROVIDER =
      Setting.text("provider.name", "The cloud plug-in to use.");
  public static final Setting<String> POLICY =
      Setting.of("policy", "The scaling policy.", "the name of a policy", Ascii::toLowerCase)
          .withDefault("default");

  public static final Setting<Boolean> DRY_RUN =
      Setting.flag("dry-run", "Whether to plan and report only, and change nothing.")
          .withDefault("false");
  public static final Setting<Boolean> STEER =
      Setting.flag(
              "steer-scheduler",
              "Whether kube-scheduler's pending pods are nominated for their planned nodes.")
          .withDefault("false");
  public static final Setting<Integer> BREAKER_NODES =
      Setting.integer("breaker.unready-nodes", "So many unready nodes never stop scaling.", 0)
          .withDefault("3");
  public static final Setting<Double> BREAKER_SHARE =
      Setting.of(
              "breaker.unready-share",
              "Beyond that, the share of unready nodes above which scaling stops.",
              "a number from 0 to 1",
              EngineSettings::parseShare)
          .withDefault("0.45");
  public static final Setting<Integer> MAX_NODES =
      Setting.integer("limits.max-nodes", "The most nodes in the cluster.", 0);
  public static final Setting<Integer> MAX_GPUS =
      Setting.integer("limits.max-gpus", "The most GPUs in the cluster.", 0);
  public static final Setting<Integer> MAX_CPUS =
      Setting.integer("limits.max-cpus", "The most CPUs in the cluster.", 0);
  public static final Setting<Integer> MAX_MEMORY_GIB =
      Setting.integer("limits.max-memory-gib", "The most memory in the cluster.", 0);

  public static final Setting<Duration> BATCH_DELAY =
      Setting.duration(
              "scale-up.batch-delay",
              "How long a pod waits for others before nodes are chosen.",
              Duration.ZERO)
          .withDefault("1s");
  public static final Setting<Duration> BACKOFF =
      Setting.duration(
              "scale-up.backoff", "How long a group rests after its first failure.", SECOND)
          .withDefault("5m");
  public static final Setting<Duration> MAX_BACKOFF =
      Setting.duration(
              "scale-up.max-backoff", "The longest rest; each further failure doubles it.", SECOND)
          .withDefault("30m");

  public static final Setting<Boolean> BALANCE =
      Setting.flag(
              "scale-up.balance-similar-groups",
              "Whether new nodes are spread over the zones of similar groups.")
          .withDefault("false");

  public static final Setting<Double> WELL_USED =
      Setting.of(
              "scale-down.well-used",
              "The utilization from which a node is not drained.",
              "a number from 0 to 1",
              EngineSettings::parseShare)
          .withDefault("0.8");
  public static final Setting<Boolean> REPLACE =
      Setting.flag("scale-down.replace", "Whether nodes are replaced by cheaper ones.")
          .withDefault("true");
  public static final Setting<Boolean> CLOSE =
      Setting.flag(
              "scale-down.close",
              "Whether large nodes are closed to small pods that cannot be moved.")
          .withDefault("true");
  public static final Setting<Boolean> HEADROOM =
      Setting.flag(
              "scale-down.headroom",
              "Whether room is bought and kept for pods like those that came lately.")
          .withDefault("true");
  public static final Setting<Boolean> MOVE_TO_SPOT =
      Setting.flag(
              "scale-down.move-to-spot",
              "Whether running pods are moved to Spot nodes without their opting in.")
          .withDefault("false");

  public static final Setting<Duration> SETTLE_TIME =
      Setting.duration(
              "scale-down.settle-time",
              "The wait between tainting a node and reading it again.",
              Duration.ZERO)
          .withDefault("5s");
  public static final Setting<Duration> DRAIN_TIMEOUT =
      Setting.duration(
              "scale-down.drain-timeout",
              "How long a drain may take before the node is released.",
              SECOND)
          .withDefault("10m");

  public static final Setting<Duration> DETACH_TIMEOUT =
      Setting.duration(
              "scale-down.detach-timeout",
              "How long a drained node's deletion waits for its pods' volumes to detach.",
              Duration.ZERO)
          .withDefault("2m");
  public static final Setting<Duration> REFRESH_INTERVAL =
      Setting.duration("cloud.refresh-interval", "How often a quiet group is read.", SECOND)
          .withDefault("1m");
  public static final Setting<Duration> BUSY_REFRESH_INTERVAL =
      Setting.duration(
              "cloud.busy-refresh-interval",
              "How often a changing or failing group is read.",
              SECOND)
          .withDefault("10s");
  public static final Setting<Duration> STALE_AFTER =
      Setting.duration(
              "cloud.stale-after", "The age at which a reading is no longer acted on.", SECOND)
          .withDefault("3m");
  public static final Setting<Duration> CALL_TIMEOUT =
      Setting.duration(
              "call-timeout",
              "When a call to the cloud, the cluster or a listener is interrupted.",
              SECOND)
          .withDefault("1m");
  public static final Setting<Duration> POLICY_TIMEOUT =
      Setting.duration("policy-timeout", "How long a pass waits for the policy's plan.", SECOND)
          .withDefault("30s");

  /** Every key but those of the provider. */
  public static final ImmutableList<Setting<?>> ALL =
      ImmutableList.<Setting<?>>builder()
          .addAll(ValueSettings.ALL)
          .addAll(LimitSettings.ALL)
          .add(
              PROVIDER,
              POLICY,
              DRY_RUN,
              STEER,
              BREAKER_NODES,
              BREAKER_SHARE,
              MAX_NODES,
              MAX_GPUS,
              MAX_CPUS,
              MAX_MEMORY_GIB,
              BATCH_DELAY,
              BACKOFF,
              MAX_BACKOFF,
              BALANCE)
          .add(
              WELL_USED,
              REPLACE,
              CLOSE,
              HEADROOM,
              MOVE_TO_SPOT,
              SETTLE_TIME,
              DRAIN_TIMEOUT,
              DETACH_TIMEOUT,
              REFRESH_INTERVAL,
              BUSY_REFRESH_INTERVAL,
              STALE_AFTER,
              CALL_TIMEOUT,
              POLICY_TIMEOUT)
          .addAll(GroupSettings.DEFAULTS)
          .addAll(GroupSettings.PER_GROUP)
          .build();

  private EngineSettings() {}

  /** Checks every key and value, and those values that must agree with each other. */
  public static void validate(
      Settings settings, List<Setting<?>> providerSettings, List<Setting<?>> hostSettings) {
    List<Setting<?>> declared = new ArrayList<>(ALL);
    declared.addAll(hostSettings);
    providerSettings.forEach(setting -> declared.add(setting.under("provider.")));
    // These come last, so that the host's own declaration of one checks its value.
    declared.addAll(SharedFileKeys.ALL);
    settings.validate(declared);
    requireOrder(settings, REFRESH_INTERVAL, STALE_AFTER, /* strictly= */ true);
    requireOrder(settings, SETTLE_TIME, DRAIN_TIMEOUT, /* strictly= */ true);
    requireOrder(settings, BUSY_REFRESH_INTERVAL, STALE_AFTER, /* strictly= */ true);
    requireOrder(settings, BACKOFF, MAX_BACKOFF, /* strictly= */ false);
  }

  /** What a message may show of a key that has not been checked, and so could be a secret. */
  public static String quotable(String key) {
    return Spelling.quotable(
        key, Stream.concat(ALL.stream(), SharedFileKeys.ALL.stream()).map(Setting::key).toList());
  }

  /** The cluster's limits, as the headroom of an empty cluster. */
  public static Headroom limits(Settings settings) {
    return new Headroom(
        limit(settings, MAX_NODES, 1),
        limit(settings, MAX_CPUS, 1000),
        limit(settings, MAX_MEMORY_GIB, 1L << 30),
        limit(settings, MAX_GPUS, 1));
  }

  private static long limit(Settings settings, Setting<Integer> setting, long unit) {
    return settings.find(setting).map(amount -> amount * unit).orElse(Long.MAX_VALUE);
  }

  private static void requireOrder(
      Settings settings, Setting<Duration> shorter, Setting<Duration> longer, boolean strictly) {
    if (settings.get(shorter).compareTo(settings.get(longer)) >= (strictly ? 0 : 1)) {
      String origin = settings.origin(longer).or(() -> settings.origin(shorter)).orElseThrow();
      throw new ConfigException(
          origin
              + ": setting "
              + describe(settings, longer)
              + " must be "
              + (strictly ? "longer than " : "at least ")
              + describe(settings, shorter));
    }
  }

  private static String describe(Settings settings, Setting<?> setting) {
    return "'"
        + setting
        + "'"
        + (settings.origin(setting).isPresent()
            ? ""
            : " (" + setting.defaultText().orElseThrow() + " by default)");
  }

  private static double parseShare(String text) {
    double share = new BigDecimal(text).doubleValue();
    checkArgument(share >= 0 && share <= 1);
    return share;
  }
}
