package io.nodekeel.kubernetes.internal.autoscaling;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodTemplate;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.ReplicationController;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.ReplicaSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.kubernetes.internal.kind.Fields;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A PodTemplate, or a workload that has one.
 *
 * @param template null if it is malformed
 * @param flaw why it is
 */
record TemplateOwner(@Nullable PodTemplateInfo template, String flaw, int replicas, long generation)
    implements ObjectInfo {
  static final Kind<TemplateOwner> POD_TEMPLATE =
      Kind.optional(PodTemplate.class, "the requests that name a PodTemplate get no room");

  /** The kinds that a CapacityBuffer can follow. */
  static final ImmutableList<Kind<TemplateOwner>> WORKLOADS =
      ImmutableList.of(
          workload(Deployment.class),
          workload(StatefulSet.class),
          workload(ReplicaSet.class),
          workload(ReplicationController.class),
          workload(Job.class));

  private static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

  private static Kind<TemplateOwner> workload(Class<? extends HasMetadata> type) {
    return Kind.optional(
        type, "the CapacityBuffers that name a " + HasMetadata.getKind(type) + " get no room");
  }

  /** A flaw gives no warning, since most of these objects are named by no request. */
  static KindParser<TemplateOwner> parser(
      Kind<TemplateOwner> kind, RequestSource.TemplateParser templates) {
    return KindParser.of(
        kind,
        GenericKubernetesResource.class,
        (object, context) -> {
          try {
            return read(kind, object, templates, context);
          } catch (RuntimeException e) {
            return new TemplateOwner(null, ParseContext.flawOf(e), 0, 0);
          }
        });
  }

  private static TemplateOwner read(
      Kind<TemplateOwner> kind,
      GenericKubernetesResource object,
      RequestSource.TemplateParser templates,
      ParseContext context) {
    Fields spec = Fields.of(object, "spec");
    Fields template = kind == POD_TEMPLATE ? Fields.of(object, "template") : spec.get("template");
    return new TemplateOwner(
        templates.parse(SERIALIZATION.convertValue(template.map(), PodTemplateSpec.class), context),
        "",
        spec.get(kind.type() == Job.class ? "parallelism" : "replicas")
            .optionalInteger(0)
            .orElse(1),
        requireNonNullElse(object.getMetadata().getGeneration(), 0L));
  }

  /** Why there is no template to be had from this look-up, as a clause. */
  static String lack(Kind<TemplateOwner> kind, String key, Optional<TemplateOwner> found) {
    return "its "
        + kind.name()
        + " "
        + key
        + found.map(owner -> " is malformed: " + owner.flaw).orElse(" was not found");
  }
}
