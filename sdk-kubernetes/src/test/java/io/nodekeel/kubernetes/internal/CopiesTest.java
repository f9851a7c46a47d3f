package io.nodekeel.kubernetes.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.HostPort;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NeighborRule;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeCondition;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.api.cluster.Volume;
import io.nodekeel.kubernetes.internal.dra.PodClaims;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Fails when the API gains a field that a copier does not know. */
class CopiesTest {
  @Test
  void aShapeKeepsAllButItsGpus() throws Exception {
    PodShape plain = PodShape.of(Resources.NONE, GpuRequest.NONE);
    PodShape full =
        PodShape.of(Resources.of(1, 1), GpuRequest.whole(1))
            .withSelector(NodeSelector.allOf(List.of(LabelRequirement.in("a", "b"))))
            .withTolerations(List.of(Toleration.ALL))
            .withHostPorts(List.of(new HostPort("TCP", HostPort.ANY_ADDRESS, 80)))
            .withTags(Set.of("tag"))
            .withNeighborRules(List.of(new NeighborRule.Apart("tag", "zone")))
            .withDeviceClaims(new PodClaims(List.of(), Map.of()))
            .withVolumes(List.of(new Volume("driver", "")))
            .withUnevaluatedConstraint("something");

    assertThat(equalFields(plain, full)).isEmpty();
    assertThat(Copies.withGpus(full, full.gpus())).isEqualTo(full);
    assertThat(Copies.withGpus(full, GpuRequest.NONE).gpus()).isEqualTo(GpuRequest.NONE);
  }

  @Test
  void aNodeKeepsAllButItsProviderId() throws Exception {
    Node plain = Node.builder("a", "test://a", NodeShape.builder(Resources.NONE).build()).build();
    Node full =
        Node.builder("b", "test://b", NodeShape.builder(Resources.of(1, 1)).build())
            .createdAt(Instant.ofEpochSecond(1))
            .ready(!plain.ready())
            .cordoned(true)
            .deletionDelayed(true)
            .excludedFromLoadBalancers(true)
            .gpusUnknown(true)
            .replacementRequested(true)
            .conditions(List.of(NodeCondition.of("Ready", "True")))
            .protectedBecause("it is needed")
            .pods(List.of(Pod.builder("p", PodShape.of(Resources.NONE, GpuRequest.NONE)).build()))
            .build();

    Node copy = Copies.withProviderId(full, "dump://b");

    assertThat(equalFields(plain, full)).isEmpty();
    assertThat(copy).usingRecursiveComparison().ignoringFields("providerId").isEqualTo(full);
    assertThat(copy.providerId()).isEqualTo("dump://b");
  }

  private static List<String> equalFields(Object one, Object other) throws Exception {
    List<String> equal = new ArrayList<>();
    for (Field field : one.getClass().getDeclaredFields()) {
      field.setAccessible(true);
      if (!Modifier.isStatic(field.getModifiers())
          && Objects.equals(field.get(one), field.get(other))) {
        equal.add(field.getName());
      }
    }
    return equal;
  }
}
