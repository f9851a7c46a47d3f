package io.nodekeel.scheduling.client;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.Indexer;
import io.nodekeel.scheduling.internal.Fields;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.model.KaiResource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one kind from an informer's cache, without I/O. Thread-safe.
 *
 * <p>Every object returned is a deep copy that the caller may change. Lists are ordered by
 * namespace and name.
 *
 * @param <T> the kind
 */
public final class Lister<T extends KaiResource<?, ?>> {
  private static final Logger LOG = LoggerFactory.getLogger(Lister.class);

  private final Class<T> kind;
  private final Indexer<GenericKubernetesResource> cache;
  private final Map<String, Index<?>> indexes = new ConcurrentHashMap<>();

  Lister(Class<T> kind, SharedIndexInformer<GenericKubernetesResource> informer) {
    this.kind = kind;
    this.cache = informer.getIndexer();
  }

  /**
   * An object of a cluster-scoped kind.
   *
   * @throws IllegalArgumentException if the kind is namespaced
   */
  public Optional<T> get(String name) {
    checkArgument(!isNamespaced(), "a %s is found by namespace and name", kind.getSimpleName());
    return Optional.ofNullable(cache.getByKey(name)).flatMap(this::read);
  }

  /**
   * An object of a namespaced kind.
   *
   * @throws IllegalArgumentException if the kind is cluster-scoped
   */
  public Optional<T> get(String namespace, String name) {
    checkArgument(isNamespaced(), "a %s has no namespace", kind.getSimpleName());
    return Optional.ofNullable(cache.getByKey(Cache.namespaceKeyFunc(namespace, name)))
        .flatMap(this::read);
  }

  /** All objects. */
  public ImmutableList<T> list() {
    return readAll(cache.list().stream());
  }

  /**
   * The objects whose labels match.
   *
   * @throws IllegalArgumentException if the selector has an unknown operator
   */
  public ImmutableList<T> list(LabelSelector selector) {
    return readAll(cache.list().stream().filter(LabelSelectors.matcher(selector)));
  }

  /** The objects in a namespace. */
  public ImmutableList<T> inNamespace(String namespace) {
    return inNamespace(namespace, new LabelSelector());
  }

  /** The objects in a namespace whose labels match. */
  public ImmutableList<T> inNamespace(String namespace, LabelSelector selector) {
    return readAll(
        cache.byIndex(Cache.NAMESPACE_INDEX, namespace).stream()
            .filter(LabelSelectors.matcher(selector)));
  }

  /**
   * The objects that an index files under a key. The index is built on its first use, and kept up
   * to date from then on.
   *
   * @throws IllegalArgumentException if another index of the same name is in use
   */
  @SuppressWarnings("ReferenceEquality") // Two functions cannot be compared in any other way.
  public ImmutableList<T> byIndex(Index<? super T> index, String key) {
    // The prefix keeps clear of fabric8's own index.
    String name = "kai/" + index.name();
    Index<?> inUse =
        indexes.computeIfAbsent(
            name,
            unused -> {
              cache.addIndexers(Map.of(name, raw -> keysOf(index, raw)));
              return index;
            });
    checkArgument(inUse == index, "another index is already named %s", index.name());
    return readAll(cache.byIndex(name, key).stream());
  }

  /**
   * The cached objects that do not fit the Java type, as {@code name} or {@code namespace/name},
   * each with the cause. It reads the whole cache.
   */
  public ImmutableMap<String, String> unreadable() {
    Map<String, String> causes = new TreeMap<>();
    for (GenericKubernetesResource raw : cache.list()) {
      try {
        Json.convert(raw, kind);
      } catch (IllegalArgumentException e) {
        causes.put(Cache.metaNamespaceKeyFunc(raw), nullToEmpty(e.getMessage()));
      }
    }
    return ImmutableMap.copyOf(causes);
  }

  Optional<T> read(GenericKubernetesResource raw) {
    try {
      return Optional.of(Json.convert(raw, kind));
    } catch (IllegalArgumentException listedAsUnreadable) {
      return Optional.empty();
    }
  }

  private ImmutableList<T> readAll(Stream<GenericKubernetesResource> raw) {
    return raw.sorted(comparing(Fields::namespace).thenComparing(Fields::name))
        .map(this::read)
        .flatMap(Optional::stream)
        .collect(toImmutableList());
  }

  private List<String> keysOf(Index<? super T> index, GenericKubernetesResource raw) {
    try {
      return read(raw).map(index::keysOf).orElse(List.of());
    } catch (RuntimeException e) {
      // It runs inside the cache's update, which must not fail for one object.
      LOG.warn("The index {} failed on {}", index.name(), Cache.metaNamespaceKeyFunc(raw), e);
      return List.of();
    }
  }

  private boolean isNamespaced() {
    return Namespaced.class.isAssignableFrom(kind);
  }
}
