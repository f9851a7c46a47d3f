package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Who has set a pod's {@code status.nominatedNodeName}. The API server records that with the write,
 * so it is known after a restart, and changes when preemption takes the field over.
 */
public final class Nominator {
  /** The field manager under which we nominate. */
  public static final String OURS = "nodekeel-steering";

  private Nominator() {}

  /** False if the pod does not say, as in a dump without managed fields. */
  public static boolean isUs(Pod pod) {
    List<ManagedFieldsEntry> entries = pod.getMetadata().getManagedFields();
    return pod.getStatus() != null
        && !isNullOrEmpty(pod.getStatus().getNominatedNodeName())
        && entries != null
        && entries.stream()
            .filter(Nominator::ownsNomination)
            .map(entry -> nullToEmpty(entry.getManager()))
            .collect(toImmutableSet())
            .equals(Set.of(OURS));
  }

  private static boolean ownsNomination(@Nullable ManagedFieldsEntry entry) {
    return entry != null
        && entry.getFieldsV1() != null
        && entry.getFieldsV1().getAdditionalProperties().get("f:status") instanceof Map<?, ?> status
        && status.containsKey("f:nominatedNodeName");
  }
}
