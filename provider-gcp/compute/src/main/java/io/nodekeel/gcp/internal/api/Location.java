package io.nodekeel.gcp.internal.api;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.regex.Pattern;

/** A zone or a region of a project. */
public record Location(String project, String name) {
  private static final Pattern REGION = Pattern.compile("[a-z]+(?:-[a-z]+)++\\d+");
  private static final Pattern ZONE = Pattern.compile(REGION + "-[a-z][a-z0-9]*");

  public Location {
    checkArgument(isValid(name), "'%s' is neither a zone nor a region", name);
  }

  public static boolean isValid(String name) {
    return REGION.matcher(name).matches() || ZONE.matcher(name).matches();
  }

  public boolean isZone() {
    return !REGION.matcher(name).matches();
  }

  public String region() {
    return isZone() ? name.substring(0, name.lastIndexOf('-')) : name;
  }

  /** The region itself, or that of the zone. */
  public Location wholeRegion() {
    return new Location(project, region());
  }

  public String path() {
    return "projects/" + project + (isZone() ? "/zones/" : "/regions/") + name;
  }
}
