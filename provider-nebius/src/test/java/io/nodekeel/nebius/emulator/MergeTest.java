package io.nodekeel.nebius.emulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import io.nodekeel.nebius.internal.wire.common.ResourceMetadata;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupAutoscalingSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeGroupSpec;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import io.nodekeel.nebius.internal.wire.mk8s.UpdateNodeGroupRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The emulator must punish a careless update, or the provider's tests would prove nothing. */
class MergeTest {
  private static final UpdateNodeGroupRequest STORED =
      UpdateNodeGroupRequest.newBuilder()
          .setMetadata(ResourceMetadata.newBuilder().putLabels("a", "1").putLabels("b", "2"))
          .setSpec(
              HiddenFields.addTo(
                  GroupDefinition.of("g", "p", "s").autoscaling(2, 5).maxPods(9).spec.build(),
                  "init"))
          .build();

  @Test
  void groupsMultiplyOut() {
    assertThat(ResetMask.parse(" f.( j.h , i.\"x y\" ).k,*"))
        .isEqualTo(ResetMask.parse("f.j.h.k,f.i.\"x y\".k,*"));
    assertThat(ResetMask.parse("f.(a,b)").paths())
        .containsOnly(ImmutableList.of("f", "a"), ImmutableList.of("f", "b"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.", "a,,b", "(a", "a)", "a b", "a-b"})
  void aMalformedMaskIsRefused(String mask) {
    assertThatThrownBy(() -> ResetMask.parse(mask)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void aStarClearsWhatASparseRequestLacks() {
    NodeGroupSpec sparse = NodeGroupSpec.newBuilder().setFixedNodeCount(0).build();

    assertThat(merge(sparse, "spec.*")).isEqualTo(sparse);
    assertThat(merge(sparse, ""))
        .isEqualTo(STORED.getSpec().toBuilder().setFixedNodeCount(0).build());
  }

  @Test
  void aPathMasksItsAncestors() {
    NodeGroupSpec.Builder request = NodeGroupSpec.newBuilder();

    assertThat(merge(request.build(), "spec.template.max_pods").hasTemplate()).isFalse();
    assertThat(
            merge(
                    request.setTemplate(NodeTemplate.getDefaultInstance()).build(),
                    "spec.template.max_pods")
                .getTemplate())
        .isEqualTo(STORED.getSpec().getTemplate().toBuilder().clearMaxPods().build());
  }

  @Test
  void aMinimumOfZeroNeedsItsOwnPath() {
    NodeGroupSpec request =
        NodeGroupSpec.newBuilder()
            .setAutoscaling(NodeGroupAutoscalingSpec.newBuilder().setMaxNodeCount(3))
            .build();

    assertThat(merge(request, "spec.autoscaling").getAutoscaling().getMinNodeCount()).isEqualTo(2);
    assertThat(merge(request, "spec.autoscaling.min_node_count").getAutoscaling().getMinNodeCount())
        .isZero();
  }

  @Test
  void labelsAreReplacedWhole() {
    var request =
        UpdateNodeGroupRequest.newBuilder()
            .setMetadata(ResourceMetadata.newBuilder().putLabels("c", "3"))
            .build();

    var merged =
        (UpdateNodeGroupRequest) new Merge(false).apply(STORED, request, ResetMask.parse(""));

    assertThat(merged.getMetadata().getLabelsMap()).containsOnlyKeys("c");
  }

  private static NodeGroupSpec merge(NodeGroupSpec spec, String mask) {
    var request = UpdateNodeGroupRequest.newBuilder().setSpec(spec).build();
    return ((UpdateNodeGroupRequest) new Merge(false).apply(STORED, request, ResetMask.parse(mask)))
        .getSpec();
  }
}
