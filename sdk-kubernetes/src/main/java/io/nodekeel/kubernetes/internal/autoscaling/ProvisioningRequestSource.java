package io.nodekeel.kubernetes.internal.autoscaling;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import io.nodekeel.kubernetes.internal.source.RequestState;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Asks for the room of each ProvisioningRequest, less what its consumers take themselves. */
public final class ProvisioningRequestSource implements RequestSource {
  public static final Setting<Boolean> ENABLED =
      Setting.flag(
              "kubernetes.provisioning-requests",
              "Whether ProvisioningRequests are bought for and answered.")
          .withDefault("false");

  /** From the closest likeness to none: a webhook may have added a sidecar to the real pod. */
  private static final ImmutableList<BiPredicate<PodShape, PodShape>> LIKENESSES =
      ImmutableList.of(
          (pod, template) ->
              pod.gpus().equals(template.gpus()) && pod.requests().equals(template.requests()),
          (pod, template) -> pod.gpus().equals(template.gpus()),
          (pod, template) -> true);

  private final boolean enabled;

  public ProvisioningRequestSource(Settings settings) {
    enabled = settings.get(ENABLED);
  }

  @Override
  public Kind<?> requestKind() {
    return AutoscalingKinds.PROVISIONING_REQUEST;
  }

  @Override
  public List<KindParser<?>> requestParsers(TemplateParser templates) {
    return List.of(
        KindParser.of(
            AutoscalingKinds.PROVISIONING_REQUEST,
            GenericKubernetesResource.class,
            ProvisioningRequestInfo::read),
        TemplateOwner.parser(TemplateOwner.POD_TEMPLATE, templates));
  }

  @Override
  public Optional<String> disabledBy() {
    return enabled ? Optional.empty() : Optional.of(ENABLED.key());
  }

  @Override
  public Optional<RequestState> request(String key, Lister lister, Instant now) {
    ProvisioningRequestInfo request =
        lister.find(AutoscalingKinds.PROVISIONING_REQUEST, key).orElseThrow();
    if (request.isOver()) {
      return Optional.empty();
    } else if (!request.flaw().isEmpty()) {
      return Optional.of(held(request, "it is malformed: " + request.flaw()));
    } else if (!now.isBefore(request.end())) {
      return request.isBooked()
          ? Optional.empty()
          : Optional.of(held(request, "it was valid only until " + request.deadline()));
    }
    List<PodTemplateInfo> templates = new ArrayList<>();
    for (ProvisioningRequestInfo.PodSet set : request.podSets()) {
      Optional<TemplateOwner> owner = lister.find(TemplateOwner.POD_TEMPLATE, set.template());
      Optional<PodTemplateInfo> template = owner.map(TemplateOwner::template);
      if (template.isEmpty()) {
        return Optional.of(
            held(request, TemplateOwner.lack(TemplateOwner.POD_TEMPLATE, set.template(), owner)));
      }
      templates.add(template.get());
    }
    int[] counts = unconsumed(request, templates, request.consumers(lister));
    Gang.Builder gang = Gang.builder(request.id());
    request.gang().over(Lists.transform(templates, PodTemplateInfo::gang)).applyTo(gang);
    Map<String, PodGroupState.PodSet> sets = new LinkedHashMap<>();
    ImmutableList.Builder<RequestState.StandIns> standIns = ImmutableList.builder();
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] > 0) {
        String set = Integer.toString(i);
        gang.requiredSet(set, counts[i]);
        sets.put(set, PodGroupState.PodSet.UNCONSTRAINED);
        standIns.add(new RequestState.StandIns(set, templates.get(i), counts[i]));
      }
    }
    if (sets.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new RequestState(
            request.id(),
            request.kind(),
            request.createdAt(),
            standIns.build(),
            PodGroupState.builder()
                .podSets(ImmutableMap.copyOf(sets))
                .gang(gang.build())
                .spot(request.gang().spot())
                .build(),
            request.isBooked(),
            request.end()));
  }

  @Override
  public List<StatusUpdate> statusUpdates(
      Lister lister, Function<String, Optional<Reason>> answers, Instant now) {
    return lister.byIndex(AutoscalingKinds.PROVISIONING_REQUEST, AutoscalingKinds.ANSWERED).stream()
        .flatMap(
            request ->
                request
                    .status()
                    .update(
                        requestKind(),
                        ProvisioningRequestStatus.verdicts(
                            request, request.consumers(lister), answers.apply(request.id()), now),
                        Map.of(),
                        now)
                    .stream())
        .toList();
  }

  /** The count of each pod set, less the consumers that resemble it most. */
  private static int[] unconsumed(
      ProvisioningRequestInfo request, List<PodTemplateInfo> templates, List<PodInfo> consumers) {
    int[] counts = request.podSets().stream().mapToInt(set -> set.count()).toArray();
    List<PodInfo> unmatched = consumers;
    for (BiPredicate<PodShape, PodShape> alike : LIKENESSES) {
      List<PodInfo> left = new ArrayList<>();
      for (PodInfo pod : unmatched) {
        PodShape shape = pod.constraints().shape();
        IntStream.range(0, counts.length)
            .filter(
                i ->
                    counts[i] > 0
                        && alike.test(shape, templates.get(i).pod().constraints().shape()))
            .findFirst()
            .ifPresentOrElse(i -> counts[i]--, () -> left.add(pod));
      }
      unmatched = left;
    }
    return counts;
  }

  private static RequestState held(ProvisioningRequestInfo request, String cause) {
    return RequestState.held(request.id(), request.kind(), request.createdAt(), cause);
  }
}
