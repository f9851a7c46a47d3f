package io.nodekeel.kubernetes.internal.translate;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.constraints.PodConstraints;
import io.nodekeel.kubernetes.internal.source.RequestState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A request with its templates translated. It is a value, and small however many pods it asks for.
 *
 * @param standIns one for each of the request's templates
 * @param hold why it gets no room, whatever its templates are
 */
public record TranslatedRequest(
    RequestState request, ImmutableList<StandIn> standIns, Optional<String> hold) {

  public static TranslatedRequest of(
      RequestState request, PodTranslator translator, CheckedLister lister) {
    ImmutableList<StandIn> standIns =
        request.standIns().stream()
            .map(each -> translator.standIn(each, request.group(), lister))
            .collect(toImmutableList());
    long pods = podsOf(request);
    Optional<String> tooMany =
        pods > RequestState.MAX_PODS
            ? Optional.of("it asks for " + pods + " pods, and the most is " + RequestState.MAX_PODS)
            : Optional.empty();
    return new TranslatedRequest(
        request,
        standIns,
        lister.hold().or(() -> Optional.ofNullable(request.group().hindrance())).or(() -> tooMany));
  }

  /** How many pods {@link #expand} makes. */
  public int size() {
    return hold.isPresent() ? 1 : (int) podsOf(request);
  }

  /** The highest of its pods. */
  public int priority() {
    return standIns.stream().mapToInt(StandIn::priority).max().orElse(0);
  }

  public CapacityRequest expand() {
    if (hold.isPresent()) {
      return heldBecause(hold.get());
    }
    List<Pod> pods = new ArrayList<>();
    for (int set = 0; set < standIns.size(); set++) {
      StandIn standIn = standIns.get(set);
      RequestState.StandIns wanted = request.standIns().get(set);
      for (int i = 0; i < wanted.count(); i++) {
        String id = request.id() + "#" + wanted.podSet() + "-" + i;
        Pod.Builder pod =
            Pod.builder(id, standIn.shape())
                .createdAt(request.createdAt())
                .priority(standIn.priority())
                .spot(standIn.spot())
                .scoring(standIn.scoring())
                .preferences(standIn.preferences())
                .preferenceTags(standIn.preferenceTags());
        if (request.kind() == CapacityRequest.Kind.PROVISION) {
          pod.protectedBecause("it stands for a job's pod");
        }
        standIn.protection().ifPresent(pod::protectedBecause);
        standIn.queue().ifPresent(pod::queue);
        standIn.gpuCharge().ifPresent(pod::gpuCharge);
        standIn.hindrance().ifPresent(pod::hinderedBecause);
        request.group().applyTo(pod, id, wanted.podSet());
        pods.add(pod.build());
      }
    }
    return new CapacityRequest(request.id(), request.kind(), pods);
  }

  /** The request with a single pod, which carries the cause to the plan's answer. */
  public CapacityRequest heldBecause(String cause) {
    Pod pod =
        Pod.builder(request.id() + "#held", PodConstraints.NONE.shape())
            .createdAt(request.createdAt())
            .hinderedBecause(cause)
            .build();
    return new CapacityRequest(request.id(), request.kind(), List.of(pod));
  }

  private static long podsOf(RequestState request) {
    return request.standIns().stream().mapToLong(each -> Math.max(0, each.count())).sum();
  }
}
