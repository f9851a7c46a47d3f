package io.nodekeel.kubernetes.internal.facts;

import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Namespace;
import java.util.Map;

/** The labels by which affinity terms choose a namespace. */
public record NamespaceFacts(ImmutableMap<String, String> labels) implements Facts {
  static NamespaceFacts read(Namespace namespace, Reading reading) {
    return new NamespaceFacts(reading.labels());
  }

  static Map<String, String> labelsOf(String namespace, Lookup lookup) {
    return lookup
        .find(Kind.NAMESPACE, namespace)
        .map(NamespaceFacts::labels)
        .orElse(ImmutableMap.of());
  }
}
