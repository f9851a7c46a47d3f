package io.nodekeel.gcp.internal.api;

/** Compute accepts a link as a path, and returns it as a URL of any of several hosts. */
public final class Links {
  private Links() {}

  /** The part from {@code projects/} on. */
  public static String path(String link) {
    return link.startsWith("projects/") ? link : link.substring(link.indexOf("/projects/") + 1);
  }

  public static String lastPart(String link) {
    return link.substring(link.lastIndexOf('/') + 1);
  }
}
