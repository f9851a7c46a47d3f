package io.nodekeel.kubernetes.internal.crew;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.KindParser;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.source.QueueInfo;
import java.util.List;
import java.util.Optional;

/**
 * A made-up scheduler, whole in one file. A pod names its gang in the label {@code crew}; a Crew
 * gives the gang's size and its queue, which is a Dock.
 */
@SuppressWarnings("serial") // The custom resources are never serialized by Java.
final class CrewSource implements GangSource {
  static final Factory FACTORY = new Factory(ImmutableList.of(), settings -> new CrewSource());
  static final Kind<CrewInfo> CREW = Kind.optional(Crew.class, "the pods of Crews are held");
  static final Kind<DockInfo> DOCK = Kind.optional(Dock.class, "the pods in Docks are held");

  @Group("example.com")
  @Version("v1")
  static final class Crew extends CustomResource<CrewInfo, Void> implements Namespaced {}

  @Group("example.com")
  @Version("v1")
  static final class Dock extends CustomResource<Void, Void> {}

  record CrewInfo(int size, String dock) implements ObjectInfo {}

  record DockInfo(String name) implements QueueInfo {
    @Override
    public Queue toQueue() {
      return Queue.named(name);
    }

    @Override
    public ObjectWarning cycleWarning() {
      return new ObjectWarning(DOCK.reference(name, ""), "Malformed", "A Dock has no parent.");
    }
  }

  private record Member(String source, String group) implements GroupMembership {}

  @Override
  public String name() {
    return "crew";
  }

  @Override
  public boolean claims(PodSpec spec, ParseContext pod) {
    return !pod.label("crew").isEmpty();
  }

  @Override
  public GroupMembership membershipOf(Pod pod, GangAnnotations annotations, ParseContext context) {
    return new Member(name(), context.sibling(context.label("crew")));
  }

  @Override
  public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
    CrewInfo crew = lister.find(CREW, group).orElse(null);
    if (crew == null || lister.find(DOCK, crew.dock()).isEmpty()) {
      return PodGroupState.builder().build().heldBecause("its Crew or Dock was not found");
    }
    return PodGroupState.builder()
        .queue(crew.dock())
        .gang(Gang.of("crew:" + group, crew.size()))
        .build();
  }

  @Override
  public List<KindParser<?>> kinds() {
    return List.of(
        KindParser.of(CREW, Crew.class, (crew, context) -> crew.getSpec()),
        KindParser.of(DOCK, Dock.class, (dock, context) -> new DockInfo(context.key())));
  }

  @Override
  public Optional<Kind<?>> groupKind() {
    return Optional.of(CREW);
  }

  @Override
  public Optional<Kind<? extends QueueInfo>> queueKind() {
    return Optional.of(DOCK);
  }
}
