package io.nodekeel.engine.internal.group.change;

import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;

/** A change to a group, stored before the cloud is called so that a successor can repeat it. */
public sealed interface Intent {
  /** An older intent is not sent, since the demand or the drain that led to it is out of date. */
  Duration LIFETIME = Duration.ofMinutes(10);

  String key();

  Instant createdAt();

  Row toRow();

  default boolean grows() {
    return this instanceof Resizing resizing && resizing.added() > 0;
  }

  default boolean hasExpired(Instant now) {
    return createdAt().plus(LIFETIME).isBefore(now);
  }

  static Intent fromRow(Row row) {
    return switch (row.type()) {
      case "resize" -> {
        Resize resize = Resize.of(row.number(2), row.number(3), row.text(0));
        yield new Resizing(
            Boolean.parseBoolean(row.text(4)) ? resize.atomically() : resize, row.instant(1));
      }
      case "delete" -> new Deleting(Deletion.of(row.textsFrom(2), row.text(0)), row.instant(1));
      default -> throw new IllegalArgumentException("unknown intent " + row.type());
    };
  }

  /** Growth, or the withdrawal of growth. */
  record Resizing(Resize request, Instant createdAt) implements Intent {
    /** Negative for a withdrawal. */
    public int added() {
      return request.to() - request.from();
    }

    @Override
    public String key() {
      return request.key();
    }

    @Override
    public Row toRow() {
      return Row.of("resize", key(), createdAt, request.from(), request.to(), request.atomic());
    }
  }

  /**
   * The deletion of named instances.
   *
   * @param withPods those that may still have pods. This is not stored
   */
  record Deleting(Deletion request, Instant createdAt, ImmutableSet<String> withPods)
      implements Intent {
    public Deleting(Deletion request, Instant createdAt) {
      this(request, createdAt, ImmutableSet.of());
    }

    @Override
    public String key() {
      return request.key();
    }

    @Override
    public Row toRow() {
      return Row.of(
          "delete",
          Stream.concat(Stream.of(key(), createdAt), request.providerIds().stream()).toArray());
    }
  }
}
