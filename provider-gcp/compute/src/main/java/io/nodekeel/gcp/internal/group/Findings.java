package io.nodekeel.gcp.internal.group;

import static io.nodekeel.api.provider.CloudError.Kind.DENIED;
import static io.nodekeel.api.provider.Finding.Level.WARNING;

import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Finding;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Collects findings, one for each subject. Not thread-safe. */
final class Findings {
  private final Set<Permission> allowed = EnumSet.noneOf(Permission.class);
  private final Set<Permission> doubted = EnumSet.noneOf(Permission.class);
  private final Map<String, Finding> others = new LinkedHashMap<>();

  /** A call that changes nothing. */
  @FunctionalInterface
  interface Read<T> {
    T make() throws CloudException;
  }

  /**
   * Checks a permission by making a call that needs it.
   *
   * @param scope such as "on GROUP"
   */
  <T> Optional<T> attempt(Permission permission, String scope, Read<T> read) {
    try {
      T result = read.make();
      allow(permission);
      return Optional.of(result);
    } catch (CloudException e) {
      if (e.error().kind() == DENIED) {
        deny(permission, scope, e.error().message());
      } else {
        doubted.add(permission);
        add(
            WARNING,
            permission.id + " " + scope,
            "it could not be checked: " + e.error().message());
      }
      return Optional.empty();
    }
  }

  void allow(Permission permission) {
    allowed.add(permission);
  }

  void deny(Permission permission, String scope, String cause) {
    doubted.add(permission);
    add(
        permission.levelIfMissing,
        permission.id + " " + scope,
        "without it " + permission.loss + " (" + cause + ")");
  }

  void add(Finding.Level level, String subject, String message) {
    others.putIfAbsent(subject, Finding.of(level, subject, message));
  }

  /** First the permissions that passed wherever they were checked. */
  List<Finding> toList() {
    return Stream.concat(
            Sets.difference(allowed, doubted).stream()
                .map(permission -> Finding.of(Finding.Level.OK, permission.id, "allowed")),
            others.values().stream())
        .toList();
  }
}
