package io.nodekeel.kubernetes.internal.facts;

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
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pod that a DaemonSet puts on each node that admits it. */
public record DaemonFacts(
    PodShape shape,
    String namespace,
    ImmutableMap<String, String> labels,
    ImmutableList<PodQuery> queries)
    implements Facts, PodMetadata {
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

  static @Nullable DaemonFacts read(DaemonSet daemonSet, Reading reading) {
    if (daemonSet.isMarkedForDeletion()) {
      return null;
    }
    PodTemplateSpec template = daemonSet.getSpec().getTemplate();
    PodSpec spec = template.getSpec();
    PodShape shape = Needs.shapeOf(spec, new PodStatus());
    List<Toleration> tolerations = new ArrayList<>(shape.tolerations());
    tolerations.addAll(ADDED);
    if (Boolean.TRUE.equals(spec.getHostNetwork())) {
      tolerations.add(Toleration.exists(CONDITION + "network-unavailable"));
    }
    ImmutableMap<String, String> labels =
        reading.labelsOf(requireNonNullElse(template.getMetadata(), new ObjectMeta()));
    Neighbors neighbors = new Neighbors(reading.namespace(), labels);
    neighbors.readAntiAffinity(spec.getAffinity());
    return new DaemonFacts(
        reading.share(shape.withTolerations(tolerations).withNeighborRules(neighbors.rules)),
        reading.namespace(),
        labels,
        ImmutableList.copyOf(neighbors.queries));
  }
}
