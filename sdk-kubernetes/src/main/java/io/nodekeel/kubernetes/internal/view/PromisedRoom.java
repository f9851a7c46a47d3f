package io.nodekeel.kubernetes.internal.view;

import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.translate.TranslatedPod;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Keeps room for the pods that a scheduler has neither refused nor bound. It may be evicting others
 * for them, and a drain onto that room would make it evict again.
 */
public final class PromisedRoom {
  /**
   * It ends the sentence that says why a node stays. No user made the request, so it is not listed.
   */
  public static final String ID = "pods that the scheduler is about to place";

  private PromisedRoom() {}

  static Optional<CapacityRequest> requestFor(Collection<TranslatedPod> undecided) {
    Map<String, Gang> gangs = new HashMap<>();
    List<Pod> standIns =
        undecided.stream()
            .map(TranslatedPod::pod)
            .filter(pod -> pod.hindrance().isEmpty())
            .map(pod -> standIn(pod, gangs))
            .toList();
    return standIns.isEmpty()
        ? Optional.empty()
        : Optional.of(new CapacityRequest(ID, CapacityRequest.Kind.CHECK, standIns));
  }

  /** It has no queue, since a pod that its queue refuses is marked. */
  private static Pod standIn(Pod pod, Map<String, Gang> gangs) {
    Pod.Builder standIn =
        Pod.builder(pod.id(), pod.shape()).createdAt(pod.createdAt()).priority(pod.priority());
    pod.gang()
        .ifPresent(
            gang ->
                standIn.gang(gangs.computeIfAbsent(gang.id(), id -> anywhere(gang)), pod.podSet()));
    return standIn.build();
  }

  /**
   * The scheduler knows nothing of our zone and Spot rules. The minimums stay, so that a gang which
   * lacks pods keeps no room.
   */
  private static Gang anywhere(Gang gang) {
    Gang.Builder loose = Gang.builder(gang.id()).topologyKeys(List.of()).spotAllowed(true);
    gang.requiredSets().forEach(loose::requiredSet);
    gang.optionalSets().forEach(loose::optionalSet);
    return loose.build();
  }
}
