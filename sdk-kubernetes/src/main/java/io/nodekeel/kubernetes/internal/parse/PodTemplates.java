package io.nodekeel.kubernetes.internal.parse;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Interner;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodSpecBuilder;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import java.util.List;

/** Reads a pod template by making a pod of it. Thread-safe. */
final class PodTemplates implements RequestSource.TemplateParser {
  private final KindParser<PodInfo> pods;
  private final Interner<Object> interner;

  PodTemplates(KindParser<PodInfo> pods, Interner<Object> interner) {
    this.pods = pods;
    this.interner = interner;
  }

  @Override
  public PodTemplateInfo parse(PodTemplateSpec template, ParseContext owner) {
    checkArgument(
        template != null
            && template.getSpec() != null
            && !template.getSpec().getContainers().isEmpty(),
        "its pod template has no containers");
    ObjectMeta metadata = requireNonNullElse(template.getMetadata(), new ObjectMeta());
    PodSpec spec = new PodSpecBuilder(template.getSpec()).withNodeName(null).build();
    // Gates are lifted, and these claims are made, only once the pod exists.
    spec.setSchedulingGates(List.of());
    spec.setVolumes(
        spec.getVolumes().stream().filter(volume -> volume.getEphemeral() == null).toList());
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .withName("(template)")
            .withNamespace(owner.namespace())
            .withLabels(metadata.getLabels())
            .withAnnotations(metadata.getAnnotations())
            .endMetadata()
            .withSpec(spec)
            .build();
    ParseContext context = new ParseContext(interner, Kinds.POD, pod);
    PodInfo info = pods.parser().parse(pod, context);
    if (info == null) {
      throw new IllegalArgumentException("its pod template is that of a placeholder");
    }
    return new PodTemplateInfo(
        info,
        owner.text(spec.getPriorityClassName()),
        owner.text(template.getSpec().getNodeName()),
        GangAnnotations.read(context));
  }
}
