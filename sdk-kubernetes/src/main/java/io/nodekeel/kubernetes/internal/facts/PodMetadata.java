package io.nodekeel.kubernetes.internal.facts;

import com.google.common.collect.ImmutableMap;

/** What a {@link PodQuery} asks of a pod, or of a template for pods. */
public interface PodMetadata {
  String namespace();

  ImmutableMap<String, String> labels();
}
