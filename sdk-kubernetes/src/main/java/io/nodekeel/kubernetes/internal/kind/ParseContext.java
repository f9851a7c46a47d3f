package io.nodekeel.kubernetes.internal.kind;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Interner;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The metadata of the object being parsed, and the warnings found in it. Not thread-safe. */
public final class ParseContext {
  /** Never reconfigured, so it is a cache and not shared state. */
  static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

  private final Interner<Object> interner;
  private final Kind<?> kind;
  private final ObjectMeta metadata;
  private final String key;
  private final Set<ObjectWarning> warnings = new LinkedHashSet<>();

  public ParseContext(Interner<Object> interner, Kind<?> kind, HasMetadata object) {
    this.interner = interner;
    this.kind = kind;
    metadata = object.getMetadata();
    key = kind.keyOf(object);
  }

  static String namespaceOf(ObjectMeta metadata) {
    return isNullOrEmpty(metadata.getNamespace()) ? "default" : metadata.getNamespace();
  }

  public String key() {
    return key;
  }

  public String uid() {
    return nullToEmpty(metadata.getUid());
  }

  public String namespace() {
    return share(namespaceOf(metadata));
  }

  /** The key of an object in the same namespace. */
  public String sibling(String name) {
    return namespaceOf(metadata) + "/" + name;
  }

  public Instant createdAt() {
    return time(metadata.getCreationTimestamp()).orElse(Instant.EPOCH);
  }

  public boolean isTerminating() {
    return !isNullOrEmpty(metadata.getDeletionTimestamp());
  }

  public Map<String, String> annotations() {
    return requireNonNullElse(metadata.getAnnotations(), Map.of());
  }

  /** Empty if it is absent. */
  public String annotation(String name) {
    return nullToEmpty(annotations().get(name));
  }

  /** Empty if it is absent. */
  public String label(String name) {
    return metadata.getLabels() == null ? "" : nullToEmpty(metadata.getLabels().get(name));
  }

  public ImmutableMap<String, String> labels() {
    return labelsOf(metadata);
  }

  public ImmutableMap<String, String> labelsOf(ObjectMeta owner) {
    ImmutableMap.Builder<String, String> labels = ImmutableMap.builder();
    if (owner.getLabels() != null) {
      owner.getLabels().forEach((name, value) -> labels.put(share(name), text(value)));
    }
    return share(labels.buildOrThrow());
  }

  public String text(@Nullable String text) {
    return share(nullToEmpty(text));
  }

  /** Interns an immutable value, so that the replicas of a workload share one instance. */
  @SuppressWarnings("unchecked") // Values of different types are never equal here.
  public <T> T share(T value) {
    return (T) interner.intern(value);
  }

  /** Converts a typed or generic object to this type. */
  public <T> T convert(Class<T> type, HasMetadata object) {
    return type.isInstance(object) ? type.cast(object) : SERIALIZATION.convertValue(object, type);
  }

  public void warn(String reason, String message) {
    warnings.add(new ObjectWarning(kind.reference(key, uid()), reason, message));
  }

  /** Records a warning that the object is malformed, and returns the flaw. */
  public String malformed(String flaw) {
    warn("Malformed", kind.name() + " " + key + " is malformed: " + flaw + ".");
    return flaw;
  }

  public String malformed(RuntimeException failure) {
    return malformed(flawOf(failure));
  }

  /** What a parser's failure says is wrong, as a clause. */
  public static String flawOf(RuntimeException failure) {
    Throwable cause = Throwables.getRootCause(failure);
    // The later lines of a parser's message quote the object, which may hold secrets.
    return cause instanceof NullPointerException
        ? "a required field is missing"
        : nullToEmpty(cause.getMessage()).lines().findFirst().orElse(cause.toString());
  }

  public ImmutableList<ObjectWarning> warnings() {
    return ImmutableList.copyOf(warnings);
  }

  public static Optional<Instant> time(@Nullable String text) {
    return isNullOrEmpty(text) ? Optional.empty() : Optional.of(Instant.parse(text));
  }
}
