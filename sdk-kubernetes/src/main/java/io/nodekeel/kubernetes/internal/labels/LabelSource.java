package io.nodekeel.kubernetes.internal.labels;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.Members;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.ReducedGangs;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Gangs that their scheduler does not know of: Kueue's pod groups, the groups of a LeaderWorkerSet,
 * JobSets, and pods with our own annotation.
 *
 * <p>Members that have finished cannot be told from those that are yet to be created, and some
 * controllers create a member only once another runs. So a gang that lacks pods waits a little for
 * them, and is then bought for as it is.
 */
public final class LabelSource implements GangSource {
  public static final Factory FACTORY =
      new Factory(ImmutableList.of(), settings -> new LabelSource());

  /** How long after its newest pod a gang is taken to be all there. */
  private static final Duration QUIET_TIME = Duration.ofSeconds(30);

  /** The longest that a pod waits for others, since a Job may go on creating them. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(2);

  private LabelSource() {}

  @Override
  public String name() {
    return Declaration.SOURCE;
  }

  @Override
  public boolean claims(PodSpec spec, ParseContext pod) {
    return Declaration.isOn(pod);
  }

  @Override
  public GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context) {
    return context.share(Declaration.read(context, annotations));
  }

  @Override
  public boolean placesPodByPod() {
    return true;
  }

  @Override
  public PodGroupState resolve(String group, List<PodInfo> pods, Lister lister) {
    Members members = Members.among(pods);
    // While a workload is resized, its newest pod has the size that is wanted.
    Declaration declared =
        (Declaration)
            requireNonNull(Collections.max(pods, comparing(PodInfo::createdAt)).membership());
    int gated =
        (int)
            pods.stream()
                .filter(pod -> pod.stage() == PodInfo.Stage.GATED && pod.deletedAt() == null)
                .count();
    int size =
        declared.open() ? Math.max(declared.size(), members.size() + gated) : declared.size();
    PodGroupState.Builder state =
        size > 1 ? members.state().gang(gang(group, size, members)) : PodGroupState.builder();
    if (members.size() < size && gated > 0 && !members.any(PodInfo.Stage.BOUND)) {
      state.hindrance("other pods of gang " + group + " are still behind a scheduling gate");
    }
    if (members.size() < size || declared.open()) {
      endOfWait(members).ifPresent(state::notBefore);
    }
    return state.build();
  }

  private static Gang gang(String id, int size, Members members) {
    GangAnnotations annotations = members.annotations(GangAnnotations.NONE);
    Gang.Builder gang =
        annotations.gang(id).requiredSet(Gang.DEFAULT_POD_SET, Math.min(size, members.size()));
    if (annotations.topologyKeys() == null && members.any(PodInfo.Stage.BOUND)) {
      // The scheduler has bound a member without regard to the rest, perhaps where no node is sold.
      gang.preferredTopologyKeys(gang.build().topologyKeys()).topologyKeys(List.of());
    }
    return ReducedGangs.build(gang, size);
  }

  private static Optional<Instant> endOfWait(Members members) {
    List<Instant> created =
        members.pods().stream().filter(PodInfo::awaitsNode).map(PodInfo::createdAt).toList();
    return created.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Comparators.min(
                Collections.max(created).plus(QUIET_TIME),
                Collections.min(created).plus(LONGEST_WAIT)));
  }
}
