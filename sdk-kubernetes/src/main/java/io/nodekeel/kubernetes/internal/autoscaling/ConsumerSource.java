package io.nodekeel.kubernetes.internal.autoscaling;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.Annotations;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import java.util.ArrayList;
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

  private record Consumer(String source, String group, GangAnnotations annotations)
      implements GroupMembership {}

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
    return new Consumer(name(), Annotations.consumedRequest(context), annotations);
  }

  @Override
  public boolean placesPodByPod() {
    return true;
  }

  @Override
  public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
    List<GangAnnotations> ofPods = new ArrayList<>();
    for (PodInfo pod : members) {
      if (pod.needsRoom() && pod.membership() instanceof Consumer consumer) {
        ofPods.add(consumer.annotations);
      }
    }
    Optional<ProvisioningRequestInfo> request =
        readsRequests
            ? lister.find(AutoscalingKinds.PROVISIONING_REQUEST, group)
            : Optional.empty();
    PodGroupState.Builder state = PodGroupState.builder();
    if (ofPods.size() > 1) {
      Gang.Builder gang =
          Gang.builder(group + " (ProvisioningRequest)")
              .requiredSet(Gang.DEFAULT_POD_SET, ofPods.size());
      request
          .map(each -> each.gang().over(ofPods))
          .orElseGet(() -> withoutRequest(ofPods))
          .applyTo(gang);
      state.gang(gang.build());
    } else if (request.filter(each -> each.pods() > 1).isPresent()) {
      state.protection("it is one of the pods of ProvisioningRequest " + group);
    }
    return state.build();
  }

  /** Where nothing says that the request kept to a zone or off Spot, its pods need not either. */
  private static GangAnnotations withoutRequest(List<GangAnnotations> ofPods) {
    ImmutableList<String> keys = GangAnnotations.NONE.over(ofPods).topologyKeys();
    return new GangAnnotations(requireNonNullElse(keys, ImmutableList.of()), /* spot= */ true);
  }
}
