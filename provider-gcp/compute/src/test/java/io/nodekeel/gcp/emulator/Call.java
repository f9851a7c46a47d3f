package io.nodekeel.gcp.emulator;

import com.google.common.collect.ImmutableMap;

/**
 * One request that reached the emulator.
 *
 * @param path below the project, such as {@code zones/us-central1-a/instanceGroupManagers/gpu}
 */
public record Call(String method, String path, ImmutableMap<String, String> query, String body) {
  public boolean isChange() {
    return !method.equals("GET")
        && !is("listManagedInstances")
        && !path.contains("/advice/")
        && !path.endsWith(":testIamPermissions");
  }

  /** Whether the path ends in this collection, name or verb. */
  public boolean is(String lastPart) {
    return path.endsWith("/" + lastPart);
  }

  public boolean isLaterPage() {
    return query.containsKey("pageToken");
  }

  @Override
  public String toString() {
    return method + " " + path;
  }
}
