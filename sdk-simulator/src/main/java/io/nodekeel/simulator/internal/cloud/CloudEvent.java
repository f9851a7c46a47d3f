package io.nodekeel.simulator.internal.cloud;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Something that the cloud does to a group's machines, once or at intervals.
 *
 * @param nodes how many machines it takes each time, the oldest first
 * @param notice from its announcement until it happens
 * @param times how often it is announced, {@code every} so long from {@code at}
 */
public record CloudEvent(
    String group, Kind kind, Time at, int nodes, Duration notice, Duration every, int times) {
  static final String EXPECTED =
      "a list of GROUP KIND TIME [nodes=N] [notice=S] [every=S times=N], such as 'gpu preemption 3600 nodes=2 notice=120', where KIND is image, preemption or maintenance, TIME is seconds from the start or an instant such as 2030-01-01T09:00:00Z, an image takes no nodes or notice, and times is at most 100000";

  private static final int MOST_TIMES = 100_000;
  private static final Pattern TEXT =
      Pattern.compile(
          "(?i)(.*\\S)\\s+(image|preemption|maintenance)\\s+([^\\s=]+)((?:\\s+\\w+=\\d{1,9})*)");

  /** What the cloud does. */
  public enum Kind {
    /** The group gets a new image, so the machines that it has are outdated. */
    IMAGE,
    /** Spot machines are stopped for good. */
    PREEMPTION,
    /** Machines are stopped, and boot again. */
    MAINTENANCE
  }

  /**
   * A time that is counted from the cloud's creation, unless it has its own origin. Only such a one
   * means the same to every process.
   */
  public record Time(@Nullable Instant origin, Duration offset) {
    Instant resolve(Instant createdAt) {
      return requireNonNullElse(origin, createdAt).plus(offset);
    }

    static Time parse(String text) {
      return text.matches("\\d{1,9}")
          ? new Time(null, Duration.ofSeconds(Long.parseLong(text)))
          : new Time(parseInstant(text), Duration.ZERO);
    }
  }

  static CloudEvent parse(String text) {
    Matcher parts = TEXT.matcher(text);
    checkArgument(parts.matches());
    Kind kind = Kind.valueOf(Ascii.toUpperCase(parts.group(2)));
    Map<String, Integer> options =
        Maps.transformValues(
            Splitter.on(CharMatcher.whitespace())
                .omitEmptyStrings()
                .withKeyValueSeparator('=')
                .split(Ascii.toLowerCase(parts.group(4))),
            Integer::parseInt);
    checkArgument(
        (kind == Kind.IMAGE
                ? Set.of("every", "times")
                : Set.of("every", "times", "nodes", "notice"))
            .containsAll(options.keySet()));
    checkArgument(options.containsKey("every") == options.containsKey("times"));
    int nodes = options.getOrDefault("nodes", kind == Kind.PREEMPTION ? 1 : Integer.MAX_VALUE);
    int every = options.getOrDefault("every", 1);
    int times = options.getOrDefault("times", 1);
    checkArgument(nodes > 0 && every > 0 && times > 0 && times <= MOST_TIMES);
    return new CloudEvent(
        parts.group(1),
        kind,
        Time.parse(parts.group(3)),
        nodes,
        Duration.ofSeconds(options.getOrDefault("notice", 0)),
        Duration.ofSeconds(every),
        times);
  }

  /** Only four-digit years, so that no later sum can overflow. */
  static Instant parseInstant(String text) {
    checkArgument(text.matches("\\d{4}-.*"));
    try {
      return Instant.parse(text);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
