package io.nodekeel.kubernetes.internal.crew;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.nodekeel.api.cluster.Gang;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.fixtures.FakeListerWatcher;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import io.nodekeel.kubernetes.internal.objects.GangAnnotations;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.watch.ClusterInformer;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A source that no other package knows of is watched, translated and degraded as KAI is. */
class SecondSourceTest {
  private static final HasMetadata DOCK = object("example.com/v1", "Dock", "east");
  private static final HasMetadata MEMBER =
      pod("member", UNSCHEDULABLE, labelled("crew: train"), "spec: {priority: 7}");

  private final Scene scene = new Scene(ViewMode.AUTOSCALER, CrewSource.FACTORY, BySize.FACTORY);

  @Test
  void itsGangsAndQueuesStandBesideThoseOfKai() {
    scene.put(DOCK, crew(3), MEMBER);
    scene.put(
        queue("team", -1, -1),
        podGroup("train", "minMember: 1"),
        pod("other", UNSCHEDULABLE, inGroup("train")));

    assertThat(scene.state().queues()).containsOnlyKeys("east", "team");
    assertThat(sizeOfGang(scene.pod("member"))).isEqualTo(3);
    assertThat(scene.pod("member").queue()).contains("east");
    assertThat(scene.pod("member").priority()).isEqualTo(7);
    assertThat(scene.pod("other").gang()).isEmpty();
    assertThat(scene.state().pendingPods()).hasSize(2).allMatch(pod -> pod.hindrance().isEmpty());
  }

  @Test
  void aGroupFollowsEveryObjectThatItLookedUp() {
    assertThat(scene.put(MEMBER).pod("member").hindrance()).isPresent();
    assertThat(scene.put(crew(3)).pod("member").hindrance()).isPresent();
    assertThat(scene.put(DOCK).pod("member").hindrance()).isEmpty();
    assertThat(sizeOfGang(scene.put(crew(5)).pod("member"))).isEqualTo(5);
    assertThat(scene.delete(DOCK).pod("member").hindrance()).isPresent();
  }

  @Test
  void aDumpWithoutItsGroupsIsToldSo() {
    scene.put(MEMBER);

    assertThat(scene.view.missingKinds(Set.of(Kinds.NODE, Kinds.POD)))
        .singleElement()
        .asString()
        .startsWith("The dump has no crews.example.com");
  }

  @Test
  void aLiveViewWatchesItsKindsAndHoldsOnlyItsPodsWhileOneIsForbidden() {
    FakeListerWatcher server = new FakeListerWatcher();
    server.others.put(Kinds.POD, List.of(MEMBER, pod("plain", UNSCHEDULABLE)));
    server.others.put(CrewSource.CREW, List.of(crew(3)));
    server.others.put(CrewSource.DOCK, List.of(DOCK));
    server.forbidden.add(CrewSource.DOCK);
    try (ClusterInformer informer =
        new ClusterInformer(server, scene.parser, scene.view, warning -> {})) {
      informer.start();
      eventually().until(() -> informer.state().isPresent());

      assertThat(scene.pod("member").hindrance().orElseThrow())
          .contains("the permission to list and watch docks");
      assertThat(scene.pod("plain").hindrance()).isEmpty();

      server.forbidden.clear();
      eventually().until(() -> scene.pod("member").hindrance().isEmpty());

      assertThat(sizeOfGang(scene.pod("member"))).isEqualTo(3);
    }
  }

  @Test
  void aSourceNeedsNoKindsAndAPodThatItCannotReadIsHeld() {
    scene.put(
        pod("sized", UNSCHEDULABLE, annotated("size", "4")),
        pod("bad", UNSCHEDULABLE, annotated("size", "four")));

    assertThat(sizeOfGang(scene.pod("sized"))).isEqualTo(4);
    assertThat(scene.warnings).singleElement().asString().contains("default/bad is malformed");
    assertThat(scene.pod("bad").hindrance().orElseThrow()).contains("malformed");
  }

  private static HasMetadata crew(int size) {
    return object(
        "example.com/v1", "Crew", "train", "spec: {size: %d, dock: east}".formatted(size));
  }

  private static int sizeOfGang(Pod pod) {
    return pod.gang().orElseThrow().requiredSets().get(Gang.DEFAULT_POD_SET);
  }

  /** Makes one gang of the pods in a namespace that have the annotation {@code size}. */
  private static final class BySize implements GangSource {
    static final Factory FACTORY = new Factory(ImmutableList.of(), settings -> new BySize());

    private record Member(String source, String group, int size) implements GroupMembership {}

    @Override
    public String name() {
      return "size";
    }

    @Override
    public boolean claims(PodSpec spec, ParseContext pod) {
      return !pod.annotation("size").isEmpty();
    }

    @Override
    public GroupMembership membershipOf(
        io.fabric8.kubernetes.api.model.Pod pod,
        GangAnnotations annotations,
        ParseContext context) {
      return new Member(name(), context.namespace(), Integer.parseInt(context.annotation("size")));
    }

    @Override
    public PodGroupState resolve(String group, List<PodInfo> members, Lister lister) {
      int size =
          members.stream().mapToInt(pod -> ((Member) pod.membership()).size()).max().orElse(1);
      return PodGroupState.builder().gang(Gang.of("size:" + group, size)).build();
    }
  }
}
