package io.nodekeel.simulator.internal.cloud;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A time, counted from the cloud's creation, in which new instances of a group fail. */
public record Outage(String group, Kind kind, Duration from, Duration until) {
  /** How they fail. */
  public enum Kind {
    /** The cloud accepts them, and reports a lack of capacity a little later. */
    STOCKOUT,
    /** The cloud refuses the request. */
    QUOTA,
    /** The cloud accepts the target, creates nothing and reports nothing. */
    SILENT_STOCKOUT,
    /** They run and are billed, but never join the cluster. */
    NEVER_REGISTERS
  }

  private static final Pattern TEXT =
      Pattern.compile("(.*\\S)\\s+(\\S+)\\s+(\\d{1,8})\\s+(\\d{1,8})");

  public Outage {
    checkArgument(from.compareTo(until) < 0, "an outage must end after it starts");
  }

  static Outage parse(String text) {
    Matcher parts = TEXT.matcher(text);
    checkArgument(parts.matches());
    return new Outage(
        parts.group(1),
        Kind.valueOf(Ascii.toUpperCase(parts.group(2)).replace('-', '_')),
        Duration.ofSeconds(Long.parseLong(parts.group(3))),
        Duration.ofSeconds(Long.parseLong(parts.group(4))));
  }

  boolean covers(String groupName, Duration time) {
    return group.equals(groupName) && from.compareTo(time) <= 0 && time.compareTo(until) < 0;
  }
}
