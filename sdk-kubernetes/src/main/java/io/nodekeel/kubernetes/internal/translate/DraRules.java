package io.nodekeel.kubernetes.internal.translate;

import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.kubernetes.internal.dra.ClaimInfo;
import io.nodekeel.kubernetes.internal.dra.ClaimSpec;
import io.nodekeel.kubernetes.internal.dra.PodClaims;
import io.nodekeel.kubernetes.internal.dra.SliceInfo;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.ClaimReferences;
import io.nodekeel.kubernetes.internal.objects.DaemonSetInfo;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Works out what one pod claims through Dynamic Resource Allocation, and what it holds. */
final class DraRules {

  private final PodDraft draft;
  private final CheckedLister lister;
  private final ClusterDrivers drivers;
  private final List<PodClaims.Claim> claims = new ArrayList<>();
  private long chargedGpus;

  private DraRules(PodDraft draft, CheckedLister lister, ClusterDrivers drivers) {
    this.draft = draft;
    this.lister = lister;
    this.drivers = drivers;
  }

  /** A running pod gets the claims that its successor would have. {@code share} interns them. */
  static void apply(
      PodInfo pod,
      PodDraft draft,
      CheckedLister lister,
      ClusterDrivers drivers,
      UnaryOperator<PodClaims> share) {
    ClaimReferences references = pod.resourceClaims();
    if (references.isEmpty()
        && references.forResources().isEmpty()
        && !drivers.hasDeviceClasses()) {
      return;
    }
    DraRules rules = new DraRules(draft, lister, drivers);
    references.claims().forEach(key -> rules.addClaim(pod, key));
    references.templates().forEach(rules::addTemplate);
    if (pod.stage() == PodInfo.Stage.BOUND && !references.forResources().isEmpty()) {
      lister
          .find(Kinds.RESOURCE_CLAIM, references.forResources())
          .map(ClaimInfo::allocation)
          .ifPresent(allocation -> draft.hold(allocation.devices()));
    }
    rules.finish(share);
  }

  /**
   * Claims that cannot be evaluated are left out, since a DaemonSet's pod comes whatever they are.
   */
  static PodShape ofDaemon(DaemonSetInfo daemon, Lister lister, ClusterDrivers drivers) {
    PodDraft draft = new PodDraft(daemon.shape(), /* needsRoom= */ false);
    DraRules rules = new DraRules(draft, new CheckedLister(lister, Map.of()), drivers);
    daemon.claimTemplates().forEach(rules::addTemplate);
    rules.finish(claims -> claims);
    return draft.shape();
  }

  private void addTemplate(String key) {
    findTemplate(key)
        .ifPresent(
            spec -> {
              chargedGpus += spec.chargedGpus();
              add(spec, "");
            });
  }

  private Optional<ClaimSpec> findTemplate(String key) {
    Optional<ClaimSpec> spec = lister.find(Kinds.CLAIM_TEMPLATE, key);
    if (spec.isEmpty()) {
      draft.cannotEvaluate("ResourceClaimTemplate " + key + ", which was not found");
    }
    return spec;
  }

  private void addClaim(PodInfo pod, String key) {
    String subject = "ResourceClaim " + key;
    ClaimInfo claim = lister.find(Kinds.RESOURCE_CLAIM, key).orElse(null);
    if (claim == null) {
      draft.cannotEvaluate(subject + ", which was not found");
      return;
    } else if (claim.deleted()) {
      draft.cannotEvaluate(subject + ", which is being deleted");
    }
    List<PodInfo> users = lister.byIndex(Kinds.POD, PodInfo.usingResourceClaim(key));
    // A shared claim is charged once.
    PodInfo payer =
        users.stream()
            .filter(user -> user.stage() == PodInfo.Stage.BOUND)
            .findFirst()
            .orElse(users.isEmpty() ? pod : users.get(0));
    ClaimInfo.Allocation allocation = claim.allocation();
    if (allocation != null && pod.stage() != PodInfo.Stage.BOUND) {
      draft.confineTo(allocation.nodes());
      if (allocation.full()) {
        draft.hinder("its " + subject + " is shared by as many pods as a claim can be");
      }
      return;
    } else if (allocation != null) {
      draft.hold(allocation.devices());
    }
    chargedGpus += payer.id().equals(pod.id()) ? claim.spec().chargedGpus() : 0;
    if (users.size() > 1) {
      share(subject, users);
    }
    String template = pod.resourceClaims().madeFrom().get(key);
    if (template != null && pod.stage() == PodInfo.Stage.BOUND && drivers.hasClaimTemplates()) {
      // Its successor gets a claim from the template as that is now.
      findTemplate(template).ifPresent(spec -> add(spec, ""));
    } else {
      add(claim.spec(), users.size() > 1 ? key : "");
    }
  }

  /** The first of the pods to be placed decides the node of all. */
  private void share(String subject, List<PodInfo> users) {
    if (users.stream().anyMatch(user -> user.evictionPolicy().nodeBound())) {
      draft.cannotEvaluate(subject + ", which it shares with a pod that stays on its node");
    } else if (draft.shape().neighborRules().stream()
        .anyMatch(
            rule ->
                rule instanceof NeighborRule.Near && !rule.tag().startsWith("ResourceClaim "))) {
      draft.cannotEvaluate("pod affinity together with " + subject + ", which several pods share");
    }
    draft.keepOnOneNode(subject);
  }

  private void add(ClaimSpec spec, String sharedAs) {
    resolve(spec)
        .ifPresent(
            resolved -> {
              checkLocal(resolved);
              claims.add(new PodClaims.Claim(resolved, sharedAs));
            });
  }

  private Optional<ClaimSpec> resolve(ClaimSpec spec) {
    Optional<String> unknown =
        spec.classNames().filter(name -> drivers.deviceClass(name).isEmpty()).findFirst();
    if (unknown.isEmpty()) {
      return Optional.of(spec.resolved(name -> drivers.deviceClass(name).orElseThrow()));
    }
    // The role of release 0.1.0 does not cover DeviceClasses, and such claims worked under it.
    Optional<ClaimSpec> counted =
        drivers.hasDeviceClasses() ? Optional.empty() : spec.byCountAlone();
    if (counted.isEmpty()) {
      lister.dependOn(Kinds.DEVICE_CLASS);
      draft.cannotEvaluate("DeviceClass " + unknown.get() + ", which was not found");
    }
    return counted;
  }

  /** Each node is planned alone, so a device that several reach could be promised twice. */
  private void checkLocal(ClaimSpec spec) {
    lister.byIndex(Kinds.RESOURCE_SLICE, SliceInfo.SEVERAL_NODES).stream()
        .filter(slice -> slice.concerns(spec))
        .findFirst()
        .ifPresent(
            slice ->
                draft.cannotEvaluate(
                    "a claim that may get devices of the pool "
                        + slice.pool()
                        + ", which several nodes reach"));
  }

  private void finish(UnaryOperator<PodClaims> share) {
    PodShape shape = draft.shape();
    Map<String, ClaimSpec> byResource = new LinkedHashMap<>();
    if (shape.gpus().shareOf(0) == GpuRequest.WHOLE) {
      serve(shape.gpus().resource(), shape.gpus().devices(), byResource);
    }
    shape.requests().extended().forEach((resource, amount) -> serve(resource, amount, byResource));
    if (chargedGpus > 0 && shape.gpus().devices() == 0) {
      draft.setGpus(GpuRequest.whole(Ints.saturatedCast(chargedGpus)).ofResource(GpuRequest.DRA));
    }
    if (!claims.isEmpty() || !byResource.isEmpty()) {
      draft.claim(share.apply(new PodClaims(claims, byResource)));
    }
  }

  private void serve(String resource, long amount, Map<String, ClaimSpec> byResource) {
    drivers
        .classServing(resource)
        .ifPresent(
            deviceClass -> {
              ClaimSpec spec = ClaimSpec.of(deviceClass, Ints.saturatedCast(amount));
              lister.dependOn(Kinds.RESOURCE_CLAIM);
              checkLocal(spec);
              byResource.put(resource, spec);
            });
  }
}
