package io.nodekeel.api.cluster;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of the conditions in a node's status. Immutable, and equal by value. */
public final class NodeCondition {
  private final String type;
  private final String status;
  private final @Nullable Instant since;

  private NodeCondition(String type, String status, @Nullable Instant since) {
    this.type = requireNonNull(type);
    this.status = requireNonNull(status);
    this.since = since;
  }

  /** A condition whose status, such as {@code True}, last changed at an unknown time. */
  public static NodeCondition of(String type, String status) {
    return new NodeCondition(type, status, null);
  }

  public static NodeCondition of(String type, String status, Instant since) {
    return new NodeCondition(type, status, requireNonNull(since));
  }

  public String type() {
    return type;
  }

  public String status() {
    return status;
  }

  /** When the status last changed. */
  public Optional<Instant> since() {
    return Optional.ofNullable(since);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NodeCondition that
        && type.equals(that.type)
        && status.equals(that.status)
        && Objects.equals(since, that.since);
  }

  @Override
  public int hashCode() {
    return Objects.hash(type, status, since);
  }

  @Override
  public String toString() {
    return type + "=" + status;
  }
}
