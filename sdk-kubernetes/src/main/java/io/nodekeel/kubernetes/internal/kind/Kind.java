package io.nodekeel.kubernetes.internal.kind;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A kind of object that is listed and watched. Compared by identity.
 *
 * @param <F> the summary that is kept of each object
 */
@SuppressWarnings("UnusedTypeParameter") // It types the look-ups that take a kind as their key.
public final class Kind<F extends ObjectInfo> {
  private final Class<? extends HasMetadata> type;
  private final String name;
  private final String group;
  private final ImmutableList<String> versions;
  private final @Nullable String whileUnreadable;

  private Kind(
      Class<? extends HasMetadata> type, List<String> versions, @Nullable String whileUnreadable) {
    this.type = type;
    this.versions = ImmutableList.copyOf(versions);
    this.whileUnreadable = whileUnreadable;
    name = HasMetadata.getKind(type);
    group = nullToEmpty(HasMetadata.getGroup(type));
  }

  /** A kind that every cluster serves. Nothing is scaled while it cannot be read. */
  public static <F extends ObjectInfo> Kind<F> builtIn(Class<? extends HasMetadata> type) {
    return new Kind<>(type, List.of(HasMetadata.getVersion(type)), null);
  }

  /**
   * A kind that is found by discovery, since a cluster may lack, gain or lose it. While it cannot
   * be read, only the pods and pod groups whose translation looks it up are held.
   *
   * @param whileUnreadable tells the user which pods those are
   */
  public static <F extends ObjectInfo> Kind<F> optional(
      Class<? extends HasMetadata> type, String whileUnreadable) {
    return optional(type, List.of(HasMetadata.getVersion(type)), whileUnreadable);
  }

  /** The same, for a kind that can be read in several versions, given in order of preference. */
  public static <F extends ObjectInfo> Kind<F> optional(
      Class<? extends HasMetadata> type, List<String> versions, String whileUnreadable) {
    return new Kind<>(type, versions, whileUnreadable);
  }

  public boolean isBuiltIn() {
    return whileUnreadable == null;
  }

  /** What happens while it cannot be read; empty if nothing can be scaled without it. */
  public Optional<String> whileUnreadable() {
    return Optional.ofNullable(whileUnreadable);
  }

  /** The key by which {@link Lister#find} knows an object. */
  public String keyOf(HasMetadata object) {
    ObjectMeta metadata = object.getMetadata();
    return isNamespaced()
        ? ParseContext.namespaceOf(metadata) + "/" + metadata.getName()
        : metadata.getName();
  }

  public Class<? extends HasMetadata> type() {
    return type;
  }

  public String name() {
    return name;
  }

  public String group() {
    return group;
  }

  public String plural() {
    return HasMetadata.getPlural(type);
  }

  /** The versions that can be read, the best first. */
  public List<String> versions() {
    return versions;
  }

  /** Whether the object is of one of those versions. The items of a listing may state none. */
  public boolean readsVersionOf(HasMetadata object) {
    String apiVersion = nullToEmpty(object.getApiVersion());
    return apiVersion.isEmpty()
        || versions.contains(apiVersion.substring(apiVersion.indexOf('/') + 1));
  }

  public boolean isNamespaced() {
    return Namespaced.class.isAssignableFrom(type);
  }

  /** Names an object of this kind, for an event. */
  public ObjectReference reference(String key, String uid) {
    int slash = key.indexOf('/');
    return new ObjectReferenceBuilder()
        .withApiVersion(HasMetadata.getApiVersion(type))
        .withKind(name())
        .withNamespace(slash < 0 ? null : key.substring(0, slash))
        .withName(key.substring(slash + 1))
        .withUid(emptyToNull(uid))
        .build();
  }

  /** As RBAC and kubectl name it. */
  @Override
  public String toString() {
    return group().isEmpty() ? plural() : plural() + "." + group();
  }
}
