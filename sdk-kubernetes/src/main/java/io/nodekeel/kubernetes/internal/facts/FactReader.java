package io.nodekeel.kubernetes.internal.facts;

import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.scheduling.client.ResourceClaimReader;

/** Reads the objects of one cluster, whose equal parts it shares. Thread-safe. */
public final class FactReader {
  private final Conventions conventions;
  private final Interner<Object> shared = Interners.newWeakInterner();
  private final KubernetesSerialization serialization = new KubernetesSerialization();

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

  public Conventions conventions() {
    return conventions;
  }

  /** The one instance of an immutable value. */
  @SuppressWarnings("unchecked") // Values of different types are never equal here.
  public <T> T share(T value) {
    return (T) shared.intern(value);
  }

  <T> T as(Class<T> type, HasMetadata object) {
    if (type.isInstance(object)) {
      return type.cast(object);
    }
    return type == ResourceClaim.class
        ? type.cast(ResourceClaimReader.toV1(object))
        : serialization.convertValue(object, type);
  }
}
