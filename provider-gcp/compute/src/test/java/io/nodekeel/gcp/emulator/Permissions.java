package io.nodekeel.gcp.emulator;

import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the account may do: everything, until a permission is revoked. */
final class Permissions {
  private static final Pattern COMPUTE =
      Pattern.compile("(?:global|(zone|region)s/[^/]+)/(\\w+)(?:/([^/]+)(/.+)?)?");

  final Set<String> revoked = new HashSet<>();

  void check(Call call) {
    String needed = neededFor(call);
    if (revoked.contains(needed)) {
      throw new Refusal(
          403, "forbidden", "Required '" + needed + "' permission for '" + call.path() + "'");
    }
  }

  /** Resource Manager's {@code testIamPermissions}, which answers with those that are granted. */
  JsonObject test(JsonObject request) {
    List<String> granted =
        request.getAsJsonArray("permissions").asList().stream()
            .map(JsonElement::getAsString)
            .filter(permission -> !revoked.contains(permission))
            .toList();
    return granted.isEmpty() ? new JsonObject() : Wire.object("permissions", granted);
  }

  private static String neededFor(Call call) {
    Matcher path = COMPUTE.matcher(call.path());
    if (call.path().contains("/clusters/")) {
      return "container.clusters.get";
    } else if (!path.matches()) {
      return call.path().startsWith("regions/") ? "compute.regions.get" : "";
    }
    String read = path.group(3) == null ? "list" : "get";
    return switch (path.group(2)) {
      case "advice" -> "compute.advice." + path.group(3);
      case "operations" ->
          "compute." + requireNonNullElse(path.group(1), "global") + "Operations." + read;
      default ->
          "compute."
              + path.group(2)
              + "."
              + (!call.isChange()
                  ? call.is("listManagedInstances") ? "list" : read
                  : path.group(3) == null
                      ? "create"
                      : call.method().equals("DELETE") && path.group(4) == null
                          ? "delete"
                          : "update");
    };
  }
}
