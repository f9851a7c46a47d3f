package io.nodekeel.gcp.internal.api;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Identifies a managed instance group. */
public record GroupName(Location location, String name) {
  private static final Pattern PATH =
      Pattern.compile("projects/([^/]+)/(?:zones|regions)/([^/]+)/instanceGroupManagers/([^/]+)");

  /** Reads a URL or a path. */
  public static Optional<GroupName> parse(String link) {
    Matcher parts = PATH.matcher(Links.path(link));
    return parts.matches() && Location.isValid(parts.group(2))
        ? Optional.of(new GroupName(new Location(parts.group(1), parts.group(2)), parts.group(3)))
        : Optional.empty();
  }

  public String project() {
    return location.project();
  }

  public String path() {
    return location.path() + "/instanceGroupManagers/" + name;
  }

  @Override
  public String toString() {
    return name + " in " + location.name();
  }
}
