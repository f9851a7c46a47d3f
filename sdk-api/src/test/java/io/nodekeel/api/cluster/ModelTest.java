package io.nodekeel.api.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ModelTest {
  private static final PodShape POD = PodShape.of(Resources.NONE, GpuRequest.NONE);

  @ParameterizedTest
  @CsvSource({
    "IN,5,5,true",
    "IN,5,6,false",
    "IN,5,,false",
    "NOT_IN,5,,true",
    "NOT_IN,5,5,false",
    "EXISTS,x,1,true",
    "EXISTS,x,,false",
    "DOES_NOT_EXIST,x,,true",
    "GREATER_THAN,5,10,true",
    "GREATER_THAN,5,5,false",
    "GREATER_THAN,5,many,false",
    "LESS_THAN,5,4,true",
    "LESS_THAN,5,,false"
  })
  void labelRequirementsFollowKubernetes(
      LabelRequirement.Operator operator, String value, String label, boolean matches) {
    LabelRequirement requirement = new LabelRequirement("k", operator, ImmutableSet.of(value));

    assertThat(requirement.matches(label == null ? Map.of() : Map.of("k", label)))
        .isEqualTo(matches);
  }

  @Test
  void aSelectorNeedsAllOfAnyOneTerm() {
    NodeSelector selector =
        NodeSelector.anyOf(
            List.of(
                List.of(LabelRequirement.in("a", "1"), LabelRequirement.in("b", "1")),
                List.of(LabelRequirement.in("c", "1"))));

    assertThat(selector.matches(Map.of("a", "1"))).isFalse();
    assertThat(selector.matches(Map.of("a", "1", "b", "1"))).isTrue();
    assertThat(selector.matches(Map.of("c", "1"))).isTrue();
    assertThat(NodeSelector.anyOf(List.of()).matches(Map.of())).isFalse();
  }

  @Test
  void onlyUntoleratedHardTaintsKeepAPodOff() {
    NodeShape node =
        NodeShape.builder(Resources.NONE)
            .taints(List.of(Taint.parse("gpu=yes:NoSchedule"), Taint.parse("old:PreferNoSchedule")))
            .build();

    assertThat(node.admits(POD)).isFalse();
    assertThat(node.admits(POD.withTolerations(List.of(Toleration.exists("gpu"))))).isTrue();
    assertThat(node.admits(POD.withTolerations(List.of(Toleration.equal("gpu", "no"))))).isFalse();
    assertThat(
            node.admits(
                POD.withTolerations(List.of(Toleration.ALL.withEffect(Taint.Effect.NO_EXECUTE)))))
        .isFalse();
  }

  @Test
  void gpuMemoryIsAShareOfAKnownDevice() {
    GpuRequest third = GpuRequest.memoryMib(1000);

    assertThat(3L * third.shareOf(3000)).isLessThanOrEqualTo(GpuRequest.WHOLE);
    assertThat(3L * third.shareOf(2999)).isGreaterThan(GpuRequest.WHOLE);
    assertThat(third.shareOf(0)).isGreaterThan(GpuRequest.WHOLE);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1, 1.5, -0.5, Double.NaN})
  void aFractionLiesBetweenZeroAndOne(double fraction) {
    assertThatThrownBy(() -> GpuRequest.fraction(fraction)).hasMessageContaining("between 0 and 1");
  }

  @Test
  void resourcesSaturate() {
    Resources huge = Resources.of(Long.MAX_VALUE, 1).with("disk", Long.MAX_VALUE);

    assertThat(huge.plus(huge))
        .isEqualTo(Resources.of(Long.MAX_VALUE, 2).with("disk", Long.MAX_VALUE));
  }
}
