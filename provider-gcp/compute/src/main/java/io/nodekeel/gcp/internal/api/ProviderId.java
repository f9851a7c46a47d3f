package io.nodekeel.gcp.internal.api;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a VM as the {@code spec.providerID} of its node does. */
public record ProviderId(String project, String zone, String name) {
  private static final Pattern ID = Pattern.compile("gce://([^/\\s]+)/([^/\\s]+)/([^/\\s]+)");
  private static final Pattern PATH =
      Pattern.compile("projects/([^/]+)/zones/([^/]+)/instances/([^/]+)");

  public static Optional<ProviderId> parse(String text) {
    return read(ID.matcher(text));
  }

  public static Optional<ProviderId> ofLink(String link) {
    return read(PATH.matcher(Links.path(link)));
  }

  private static Optional<ProviderId> read(Matcher parts) {
    return parts.matches()
        ? Optional.of(new ProviderId(parts.group(1), parts.group(2), parts.group(3)))
        : Optional.empty();
  }

  /** As {@code deleteInstances} takes it. */
  public String link() {
    return "zones/" + zone + "/instances/" + name;
  }

  @Override
  public String toString() {
    return "gce://" + project + "/" + zone + "/" + name;
  }
}
