package io.nodekeel.gcp.emulator;

import com.google.cloud.compute.v1.Errors;
import com.google.common.base.CaseFormat;
import com.google.gson.Gson;
import java.util.List;
import java.util.Map;

/** An error, as an HTTP reply or inside an operation. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int status;
  final String reason;

  Refusal(int status, String reason, String message) {
    super(message);
    this.status = status;
    this.reason = reason;
  }

  static Refusal notFound(String what) {
    return new Refusal(404, "notFound", "The resource '" + what + "' was not found");
  }

  static Refusal exists(String what) {
    return new Refusal(409, "alreadyExists", "The resource '" + what + "' already exists");
  }

  static void unless(boolean allowed, String message) {
    if (!allowed) {
      throw new Refusal(400, "invalid", message);
    }
  }

  static void unlessName(String name, int maxLength) {
    unless(
        name.matches("[a-z]([-a-z0-9]*[a-z0-9])?") && name.length() <= maxLength,
        "Invalid name '" + name + "'");
  }

  String body() {
    Map<String, String> error =
        Map.of(
            "reason",
            reason,
            "domain",
            reason.equals("rateLimitExceeded") ? "usageLimits" : "global");
    return new Gson()
        .toJson(
            Map.of(
                "error",
                Map.of("code", status, "message", getMessage(), "errors", List.of(error))));
  }

  Errors asError() {
    return Errors.newBuilder()
        .setCode(CaseFormat.LOWER_CAMEL.to(CaseFormat.UPPER_UNDERSCORE, reason))
        .setMessage(getMessage())
        .build();
  }
}
