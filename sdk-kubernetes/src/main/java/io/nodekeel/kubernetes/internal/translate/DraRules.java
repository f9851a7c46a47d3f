package io.nodekeel.kubernetes.internal.translate;

import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.Dra;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Counts the GPUs that pods claim, and nodes offer, through Dynamic Resource Allocation. */
public final class DraRules {
  private DraRules() {}

  static void apply(PodInfo pod, boolean placed, PodDraft draft, CheckedLister lister) {
    long gpus = 0;
    for (String key : pod.resourceClaims()) {
      String subject = "ResourceClaim " + key;
      Dra.Claim claim = lister.find(Kinds.RESOURCE_CLAIM, key).orElse(null);
      if (claim == null) {
        draft.cannotEvaluate(
            key.equals(PodInfo.UNMADE_CLAIM)
                ? "a ResourceClaim that is yet to be made"
                : subject + ", which was not found");
        continue;
      }
      List<PodInfo> users = lister.byIndex(Kinds.POD, PodInfo.usingResourceClaim(key));
      if (!claim.byCountAlone()) {
        draft.cannotEvaluate(subject + ", which asks for more than a number of GPUs");
      } else if (users.size() > 1) {
        draft.cannotEvaluate(subject + ", which several pods share");
      } else if (claim.allocated() && !placed) {
        draft.cannotEvaluate(subject + ", whose devices are already chosen");
      }
      if (claim.gpus() > 0) {
        lister.dependOn(Kinds.RESOURCE_SLICE);
      }
      // A shared claim counts once.
      if (users.stream()
          .filter(user -> user.stage() == PodInfo.Stage.BOUND)
          .findFirst()
          .orElse(pod)
          .id()
          .equals(pod.id())) {
        gpus += claim.gpus();
      }
    }
    if (gpus > 0 && draft.shape().gpus().devices() > 0) {
      draft.cannotEvaluate("GPUs both by a ResourceClaim and by a request");
    } else if (gpus > 0) {
      draft.setGpus(GpuRequest.whole(Ints.saturatedCast(gpus)).ofResource(GpuRequest.DRA));
    }
  }

  /** A node whose GPUs a device plug-in advertises keeps those. */
  public static NodeShape shapeOf(NodeInfo node, Lister lister) {
    List<Dra.Slice> slices = lister.byIndex(Kinds.RESOURCE_SLICE, node.name());
    if (slices.isEmpty() || node.shape().gpus() > 0) {
      return node.shape();
    }
    Map<String, Long> latest = new HashMap<>();
    slices.forEach(slice -> latest.merge(slice.pool(), slice.generation(), Math::max));
    int gpus =
        slices.stream()
            .filter(slice -> Objects.equals(latest.get(slice.pool()), slice.generation()))
            .mapToInt(Dra.Slice::gpus)
            .sum();
    return node.shape().toBuilder()
        .gpus(Math.min(gpus, NodeInfo.MAX_GPUS))
        .gpuResource(GpuRequest.DRA)
        .build();
  }
}
