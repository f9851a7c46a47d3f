package io.nodekeel.cli.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.api.policy.Action;
import io.nodekeel.api.policy.ScalingPlan;
import org.junit.jupiter.api.Test;

/** A warm-up helps only if its plans get as far as real ones. */
class WarmUpTest {
  @Test
  void itBuysNodesForAllItsPods() {
    ScalingPlan plan = WarmUp.planScaleUp().plan();

    assertThat(plan.actions()).hasOnlyElementsOfType(Action.Grow.class).isNotEmpty();
    assertThat(plan.assignments()).hasSize(600);
  }

  @Test
  void itDrainsNodes() {
    assertThat(WarmUp.planScaleDown().plan().actions())
        .filteredOn(Action.Remove.class::isInstance)
        .hasSizeGreaterThan(20);
  }
}
