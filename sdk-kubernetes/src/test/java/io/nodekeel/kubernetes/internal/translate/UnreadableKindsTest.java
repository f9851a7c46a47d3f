package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.kai.KaiKinds;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A kind that cannot be read holds what it bears on, and nothing else. */
class UnreadableKindsTest {
  private static final String CAUSE = "the permission is missing";
  private static final String GPU = asking("nvidia.com/gpu: 1");

  private final Scene scene =
      new Scene()
          .put(
              node("cpu"),
              node(
                  "plugin",
                  offering("nvidia.com/gpu: 8"),
                  labelled("nvidia.com/gpu.present: 'true'")),
              node("labelled", labelled("nvidia.com/gpu.present: 'true'")),
              node("sliced"),
              object(
                  "resource.k8s.io/v1",
                  "ResourceSlice",
                  "s",
                  "spec: {nodeName: sliced, driver: gpu, pool: {name: p}, devices: [{name: d}]}"),
              object(
                  "kai.scheduler/v1alpha1", "Topology", "t", "spec: {levels: [{nodeLabel: rack}]}"),
              queue("team", -1, -1));

  @ParameterizedTest
  @CsvSource({
    "ResourceClaim, claims, claims, ''",
    "ResourceSlice, claims, claims, labelled sliced",
    "PodGroup, grouped racked, grouped racked, ''",
    "Queue, grouped queued racked, grouped queued racked, ''",
    "Topology, racked, racked, ''",
    "BindRequest, grouped queued racked, '', plugin sliced"
  })
  void holdsOnlyWhatItBearsOn(String name, String pending, String running, String nodes) {
    Kind<?> kind =
        scene.parser.kinds().stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow();
    addWorkloads("waiting", UNSCHEDULABLE);
    addWorkloads("running", on("plugin"));
    scene.state();

    scene.view.setUnreadable(kind, CAUSE);

    assertThat(held(scene.state().pendingPods().stream(), Pod::hindrance)).isEqualTo(pending);
    assertThat(held(scene.node("plugin").pods().stream(), Pod::protection)).isEqualTo(running);
    assertThat(held(scene.state().nodes().stream(), Node::protection)).isEqualTo(nodes);

    scene.view.setReadable(kind);

    assertThat(scene.state().pendingPods()).hasSize(5).allMatch(pod -> pod.hindrance().isEmpty());
    assertThat(scene.node("plugin").pods()).allMatch(pod -> pod.protection().isEmpty());
    assertThat(scene.state().nodes()).allMatch(node -> node.protection().isEmpty());
  }

  @Test
  void aNodeKeepsTheGpusThatWereLastSeen() {
    scene.view.setUnreadable(Kinds.RESOURCE_SLICE, CAUSE);

    assertThat(scene.node("sliced").shape().gpus()).isEqualTo(1);
    assertThat(scene.state().nodes())
        .filteredOn(Node::gpusUnknown)
        .extracting(Node::name)
        .containsExactly("cpu", "labelled", "sliced");
  }

  @Test
  void unseenBindingsKeepANodeOnlyWhileAPodWaitsForKai() {
    scene.view.setUnreadable(KaiKinds.BIND_REQUEST, CAUSE);
    Node cpu = scene.node("cpu");
    assertThat(scene.node("plugin").protection()).isEmpty();

    assertThat(scene.put(pod("p", inGroup("g"), GPU)).node("plugin").protection()).isPresent();
    assertThat(scene.delete(pod("p")).node("plugin").protection()).isEmpty();
    assertThat(scene.node("cpu")).isSameAs(cpu);
  }

  private void addWorkloads(String prefix, String state) {
    scene.put(
        object(
            "resource.k8s.io/v1",
            "ResourceClaim",
            prefix,
            "spec: {devices: {requests: [{exactly: {deviceClassName: gpu, allocationMode: ExactCount}}]}}"),
        podGroup(prefix, "minMember: 1"),
        podGroup(
            prefix + "-rack", "topologyConstraint: {topology: t, requiredTopologyLevel: rack}"),
        pod(prefix + "-plain", state),
        pod(
            prefix + "-claims",
            state,
            "spec: {resourceClaims: [{name: c, resourceClaimName: %s}]}".formatted(prefix)),
        pod(prefix + "-grouped", state, GPU, inGroup(prefix)),
        pod(prefix + "-racked", state, GPU, inGroup(prefix + "-rack")),
        pod(prefix + "-queued", state, GPU, inGroup(""), labelled("kai.scheduler/queue: team")));
  }

  private static <T> String held(Stream<T> subjects, Function<T, Optional<String>> cause) {
    return subjects
        .filter(each -> cause.apply(each).orElse("").endsWith(CAUSE))
        .map(each -> each.toString().replaceFirst(".*-", ""))
        .collect(joining(" "));
  }
}
