package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.kubernetes.internal.constraints.PodConstraints;
import io.nodekeel.kubernetes.internal.constraints.PodMetadata;
import io.nodekeel.kubernetes.internal.constraints.PodQuery;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pod that a DaemonSet puts on each node that admits it. */
public record DaemonSetInfo(
    PodShape shape,
    String namespace,
    ImmutableMap<String, String> labels,
    ImmutableList<PodQuery> queries,
    ImmutableList<String> claimTemplates)
    implements ObjectInfo, PodMetadata {
  private static final String CONDITION = "node.kubernetes.io/";

  /** What the DaemonSet controller lets its pods tolerate. */
  private static final ImmutableList<Toleration> ADDED =
      Stream.of(
              "not-ready",
              "unreachable",
              "disk-pressure",
              "memory-pressure",
              "pid-pressure",
              "unschedulable")
          .map(name -> Toleration.exists(CONDITION + name))
          .collect(toImmutableList());

  static @Nullable DaemonSetInfo read(DaemonSet daemonSet, ParseContext context) {
    if (daemonSet.isMarkedForDeletion()) {
      return null;
    }
    PodTemplateSpec template = daemonSet.getSpec().getTemplate();
    PodSpec spec = template.getSpec();
    ImmutableMap<String, String> labels =
        context.labelsOf(requireNonNullElse(template.getMetadata(), new ObjectMeta()));
    PodConstraints constraints = PodConstraints.ofDaemon(spec, context.namespace(), labels);
    PodShape shape = constraints.shape();
    List<Toleration> tolerations = new ArrayList<>(shape.tolerations());
    tolerations.addAll(ADDED);
    if (Boolean.TRUE.equals(spec.getHostNetwork())) {
      tolerations.add(Toleration.exists(CONDITION + "network-unavailable"));
    }
    return new DaemonSetInfo(
        context.share(shape.withTolerations(tolerations)),
        context.namespace(),
        labels,
        constraints.queries(),
        ClaimReferences.read(spec, new PodStatus(), context).templates());
  }
}
