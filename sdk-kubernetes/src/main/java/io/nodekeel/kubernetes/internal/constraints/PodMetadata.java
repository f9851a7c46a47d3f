package io.nodekeel.kubernetes.internal.constraints;

import com.google.common.collect.ImmutableMap;
import java.util.List;

/** What a {@link PodQuery} asks of a pod, or of a template for pods. */
public interface PodMetadata {
  String namespace();

  ImmutableMap<String, String> labels();

  /** The queries behind the tags in its affinity and spread rules. */
  List<PodQuery> queries();
}
