package io.nodekeel.kubernetes.internal.objects;

import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.Namespace;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.Map;

/** The labels by which affinity terms choose a namespace. */
public record NamespaceInfo(ImmutableMap<String, String> labels) implements ObjectInfo {
  static NamespaceInfo read(Namespace namespace, ParseContext context) {
    return new NamespaceInfo(context.labels());
  }

  public static Map<String, String> labelsOf(String namespace, Lister lister) {
    return lister
        .find(Kinds.NAMESPACE, namespace)
        .map(NamespaceInfo::labels)
        .orElse(ImmutableMap.of());
  }
}
