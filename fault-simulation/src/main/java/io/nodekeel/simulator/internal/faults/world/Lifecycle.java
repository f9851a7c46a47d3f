package io.nodekeel.simulator.internal.faults.world;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What the user has set for replacing the nodes of every group, drawn from a seed.
 *
 * @param atOnce the {@code disruption-budget}
 */
public record Lifecycle(
    boolean drift,
    Optional<Duration> maxAge,
    Optional<Duration> rotationDeadline,
    boolean repair,
    Optional<Duration> repairDeadline,
    boolean replaceAtMaximum,
    int atOnce,
    ImmutableList<BudgetEntry> budgets,
    ZoneId zone) {

  public static final String CONDITION = "GpuFault";
  public static final Duration CONDITION_TOLERANCE = Duration.ofMinutes(2);
  public static final String NOTICE_TAINT = "example.com/ending";

  /** The time that a node has left once it has that taint. */
  public static final Duration TAINT_NOTICE = Duration.ofMinutes(2);

  private static final Lifecycle DEFAULTS =
      new Lifecycle(
          false,
          Optional.empty(),
          Optional.empty(),
          false,
          Optional.empty(),
          false,
          1,
          ImmutableList.of(),
          ZoneOffset.UTC);

  static Lifecycle draw(SeededRandom random) {
    if (random.chance(0.3)) {
      return DEFAULTS;
    }
    return new Lifecycle(
        random.chance(0.8),
        // The first nodes expire at once or within the hour, and their replacements hours later.
        random.chance(0.35)
            ? Optional.of(Scenario.OLD.plusMinutes(random.between(0, 60)))
            : Optional.empty(),
        drawDeadline(random),
        random.chance(0.7),
        drawDeadline(random),
        random.chance(0.4),
        random.among(List.of(1, 1, 2)),
        Stream.generate(() -> BudgetEntry.draw(random))
            .limit(random.among(List.of(0, 1, 1)))
            .collect(toImmutableList()),
        // An offset of half an hour moves the windows.
        ZoneId.of(random.among(List.of("UTC", "Asia/Kolkata"))));
  }

  /** Under {@code group-defaults}. */
  Map<String, Object> settings() {
    Map<String, Object> settings = new TreeMap<>();
    settings.put("notice.taints", NOTICE_TAINT + " for " + TAINT_NOTICE.toSeconds() + "s");
    if (equals(DEFAULTS)) {
      return settings;
    }
    settings.put("rotation.drift", drift);
    maxAge.ifPresent(age -> settings.put("rotation.max-age", age));
    rotationDeadline.ifPresent(time -> settings.put("rotation.deadline", time));
    if (repair) {
      settings.put(
          "repair.conditions", CONDITION + "=True for " + CONDITION_TOLERANCE.toSeconds() + "s");
    }
    repairDeadline.ifPresent(time -> settings.put("repair.deadline", time));
    settings.put("replace-at-maximum", replaceAtMaximum);
    settings.put("disruption-budget", atOnce);
    if (!budgets.isEmpty()) {
      settings.put("disruption-budgets", Lists.transform(budgets, BudgetEntry::toString));
    }
    settings.put("time-zone", zone.getId());
    return settings;
  }

  private static Optional<Duration> drawDeadline(SeededRandom random) {
    return random.chance(0.5)
        ? Optional.of(Duration.ofMinutes(random.between(2, 12)))
        : Optional.empty();
  }
}
