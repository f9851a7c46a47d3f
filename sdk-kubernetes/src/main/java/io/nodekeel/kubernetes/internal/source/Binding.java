package io.nodekeel.kubernetes.internal.source;

import com.google.common.collect.ImmutableList;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's request to bind a pod to a node, unless it has failed for good.
 *
 * @param source the name of the gang source
 * @param kind the kind of the request, for messages
 * @param createdAt null if that is not known
 */
public record Binding(
    String source,
    String kind,
    String podId,
    String podUid,
    String node,
    ImmutableList<String> gpuGroups,
    boolean done,
    @Nullable Instant createdAt)
    implements ObjectInfo {
  /** The request for this pod, and not for an earlier pod of the same name. */
  public static Optional<Binding> of(PodInfo pod, Kind<Binding> kind, Lister lister) {
    return lister.byIndex(kind, pod.id()).stream()
        .filter(binding -> binding.isFor(pod))
        .findFirst();
  }

  /** The index key of the unfinished requests for a node. */
  public static String underWayTo(String node) {
    return "node " + node;
  }

  public boolean isFor(PodInfo pod) {
    return podId.equals(pod.id()) && (podUid.isEmpty() || podUid.equals(pod.uid()));
  }

  @Override
  public List<String> indexKeys() {
    return done ? List.of(podId) : List.of(podId, underWayTo(node));
  }
}
