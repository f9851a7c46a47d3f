package io.nodekeel.kubernetes.internal.facts;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.isNullOrEmpty;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.scheduling.client.ResourceClaimReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads the objects of one cluster, whose equal parts it shares. Thread-safe. */
public final class FactReader {
  /** Never reconfigured, so it is a cache and not shared state. */
  private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

  private final Conventions conventions;
  private final Interner<Object> shared = Interners.newWeakInterner();

  public FactReader(Conventions conventions) {
    this.conventions = conventions;
  }

  /** The key by which {@link Lookup#find} knows an object. */
  public static String keyOf(Kind<?> kind, HasMetadata object) {
    ObjectMeta metadata = object.getMetadata();
    return kind.isNamespaced()
        ? Reading.namespaceOf(metadata) + "/" + metadata.getName()
        : metadata.getName();
  }

  /** Reads a typed or generic object. One that is malformed gives a notice, never an exception. */
  public <F extends Facts> Entry<F> read(Kind<F> kind, HasMetadata object) {
    Reading reading = new Reading(this, kind, object);
    F facts;
    try {
      facts = kind.reader.read(object, reading);
    } catch (RuntimeException e) {
      String flaw = reading.malformed(e);
      facts = kind.fallback.read(as(GenericKubernetesResource.class, object), flaw, reading);
    }
    return new Entry<>(reading.key(), facts, reading.notices());
  }

  /**
   * Makes an object of plain maps and lists.
   *
   * @throws IllegalArgumentException if its metadata is malformed or has no name
   */
  public HasMetadata parse(Kind<?> kind, Map<?, ?> plain) {
    HasMetadata object;
    try {
      object = SERIALIZATION.convertValue(withoutNulls(plain), GenericKubernetesResource.class);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("the metadata of the " + kind.name() + " is malformed", e);
    }
    checkArgument(
        object.getMetadata() != null && !isNullOrEmpty(object.getMetadata().getName()),
        "the %s has no metadata.name",
        kind.name());
    return object;
  }

  public Conventions conventions() {
    return conventions;
  }

  /** The one instance of an immutable value. */
  @SuppressWarnings("unchecked") // Values of different types are never equal here.
  public <T> T share(T value) {
    return (T) shared.intern(value);
  }

  /** To Kubernetes a null is an absent field, whereas fabric8 would take it for a null list. */
  private static Object withoutNulls(Object value) {
    if (value instanceof Map<?, ?> map) {
      Map<Object, Object> copy = new LinkedHashMap<>();
      Maps.filterValues(map, Objects::nonNull)
          .forEach((key, each) -> copy.put(key, withoutNulls(each)));
      return copy;
    }
    return value instanceof List<?> list
        ? list.stream().filter(Objects::nonNull).map(FactReader::withoutNulls).toList()
        : value;
  }

  <T> T as(Class<T> type, HasMetadata object) {
    if (type.isInstance(object)) {
      return type.cast(object);
    }
    return type == ResourceClaim.class
        ? type.cast(ResourceClaimReader.toV1(object))
        : SERIALIZATION.convertValue(object, type);
  }
}
