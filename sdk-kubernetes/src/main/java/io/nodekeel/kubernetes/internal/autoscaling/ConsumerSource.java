package io.nodekeel.kubernetes.internal.autoscaling;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod.Spot;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.Annotations;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.Member;
import io.nodekeel.kubernetes.internal.source.Members;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.ReducedGangs;
import java.util.List;
import java.util.Optional;

/**
 * Makes a gang of the pods that consume one ProvisioningRequest, whether or not it still exists.
 * The gang needs only the pods that there are, so one that is pending never waits for others.
 */
public final class ConsumerSource implements GangSource {
  public static final Factory FACTORY =
      new Factory(
          ImmutableList.of(),
          settings -> new ConsumerSource(settings.get(ProvisioningRequestSource.ENABLED)));

  /** It may have allowed Spot, so its pods are not kept off it. */
  private static final GangAnnotations UNKNOWN_REQUEST = new GangAnnotations(null, Spot.ALLOWED);

  private final boolean readsRequests;

  private ConsumerSource(boolean readsRequests) {
    this.readsRequests = readsRequests;
  }

  @Override
  public String name() {
    return "ProvisioningRequest";
  }

  @Override
  public boolean claims(PodSpec spec, ParseContext pod) {
    return !Annotations.consumedRequest(pod).isEmpty();
  }

  @Override
  public GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context) {
    return context.share(
        new Member(
            name(), Annotations.consumedRequest(context), Gang.DEFAULT_POD_SET, annotations));
  }

  @Override
  public boolean placesPodByPod() {
    return true;
  }

  @Override
  public PodGroupState resolve(String group, List<PodInfo> pods, Lister lister) {
    Members members = Members.among(pods);
    Optional<ProvisioningRequestInfo> request =
        readsRequests
            ? lister.find(AutoscalingKinds.PROVISIONING_REQUEST, group)
            : Optional.empty();
    int size = Math.max(members.size(), request.map(ProvisioningRequestInfo::pods).orElse(0));
    if (size <= 1) {
      return PodGroupState.builder()
          .spot(request.map(each -> each.gang().spot()).orElse(Spot.UNSTATED))
          .build();
    }
    GangAnnotations annotations =
        members.annotations(request.map(ProvisioningRequestInfo::gang).orElse(UNKNOWN_REQUEST));
    Gang.Builder gang =
        annotations.gang("consumers:" + group).requiredSet(Gang.DEFAULT_POD_SET, members.size());
    if (annotations.topologyKeys() == null
        && (request.isEmpty() || members.any(PodInfo.Stage.BOUND))) {
      // The request may have asked for no topology, or a member be bound where no node is sold.
      gang.preferredTopologyKeys(gang.build().topologyKeys()).topologyKeys(List.of());
    }
    return members.state().gang(ReducedGangs.build(gang, size)).build();
  }
}
