package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.nodekeel.kubernetes.internal.Notice;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The reading of one object: its metadata, and the notices that it gives rise to. */
final class Reading {
  private final FactReader reader;
  private final Kind<?> kind;
  private final ObjectMeta metadata;
  private final String key;
  private final Set<Notice> notices = new LinkedHashSet<>();

  Reading(FactReader reader, Kind<?> kind, HasMetadata object) {
    this.reader = reader;
    this.kind = kind;
    metadata = object.getMetadata();
    key = FactReader.keyOf(kind, object);
  }

  static String namespaceOf(ObjectMeta metadata) {
    return isNullOrEmpty(metadata.getNamespace()) ? "default" : metadata.getNamespace();
  }

  String key() {
    return key;
  }

  String uid() {
    return nullToEmpty(metadata.getUid());
  }

  String namespace() {
    return share(namespaceOf(metadata));
  }

  /** The key of an object in the same namespace. */
  String sibling(String name) {
    return namespaceOf(metadata) + "/" + name;
  }

  Instant createdAt() {
    return time(metadata.getCreationTimestamp()).orElse(Instant.EPOCH);
  }

  Map<String, String> annotations() {
    return requireNonNullElse(metadata.getAnnotations(), Map.of());
  }

  /** Empty if it is absent. */
  String annotation(String name) {
    return nullToEmpty(annotations().get(name));
  }

  /** Empty if it is absent. */
  String label(String name) {
    return metadata.getLabels() == null ? "" : nullToEmpty(metadata.getLabels().get(name));
  }

  ImmutableMap<String, String> labels() {
    return labelsOf(metadata);
  }

  ImmutableMap<String, String> labelsOf(ObjectMeta owner) {
    ImmutableMap.Builder<String, String> labels = ImmutableMap.builder();
    if (owner.getLabels() != null) {
      owner.getLabels().forEach((name, value) -> labels.put(share(name), text(value)));
    }
    return share(labels.buildOrThrow());
  }

  String text(@Nullable String text) {
    return share(nullToEmpty(text));
  }

  <T> T share(T value) {
    return reader.share(value);
  }

  <T> T as(Class<T> type, HasMetadata object) {
    return reader.as(type, object);
  }

  Conventions conventions() {
    return reader.conventions();
  }

  void warn(String reason, String message) {
    notices.add(new Notice(kind.reference(key, uid()), reason, message));
  }

  /** Gives notice of a flaw, and returns it. */
  String malformed(String flaw) {
    warn("Malformed", kind.name() + " " + key + " is malformed: " + flaw + ".");
    return flaw;
  }

  String malformed(RuntimeException failure) {
    Throwable cause = Throwables.getRootCause(failure);
    // The later lines of a parser's message quote the object, which may hold secrets.
    return malformed(
        cause instanceof NullPointerException
            ? "a required field is missing"
            : nullToEmpty(cause.getMessage()).lines().findFirst().orElse(cause.toString()));
  }

  ImmutableList<Notice> notices() {
    return ImmutableList.copyOf(notices);
  }

  static Optional<Instant> time(@Nullable String text) {
    return isNullOrEmpty(text) ? Optional.empty() : Optional.of(Instant.parse(text));
  }
}
