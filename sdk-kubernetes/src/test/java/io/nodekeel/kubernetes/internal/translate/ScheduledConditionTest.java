package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.kubernetes.fixtures.Scene;
import org.junit.jupiter.api.Test;

/** What a pending pod carries of the scheduler's words. */
class ScheduledConditionTest {
  private final Scene scene = new Scene();

  @Test
  void followsTheCondition() {
    scene.put(pod("p", UNSCHEDULABLE));
    assertThat(scene.pod("p").schedulerMessage()).isEmpty();
    assertThat(scene.pod("p").unschedulableSince()).isEmpty();

    assertThat(scene.put(pod("p", refused("message: no room"))).pod("p").schedulerMessage())
        .contains("no room");
    scene.put(pod("p", refused("message: no room, lastTransitionTime: '2030-01-01T00:00:00Z'")));
    assertThat(scene.pod("p").unschedulableSince()).contains(Scene.START);
  }

  @Test
  void aLongMessageBecomesOneShortLineThatPodsShare() {
    String verdict = refused("message: \"" + "a node is full\\n".repeat(500) + "\"");
    scene.put(pod("p", verdict), pod("q", verdict));

    assertThat(scene.pod("p").schedulerMessage().orElseThrow())
        .startsWith("a node is full a node")
        .hasSize(1000)
        .isSameAs(scene.pod("q").schedulerMessage().orElseThrow());
  }

  @Test
  void aPodOfKaiThatHasNoMessageTakesItsPodGroups() {
    String status = "status: {schedulingConditions: [{type: UnschedulableOnNodePool, %s}]}";
    scene.put(
        podGroup("g", "minMember: 2", status.formatted("message: too few GPUs")),
        pod("told", inGroup("g"), refused("message: its own")),
        pod("untold", inGroup("g")));
    assertThat(scene.pod("untold").schedulerMessage()).contains("too few GPUs");

    scene.put(podGroup("g", "minMember: 2", status.formatted("reasons: [{message: over quota}]")));

    assertThat(scene.pod("untold").schedulerMessage()).contains("over quota");
    assertThat(scene.pod("untold").unschedulableSince()).isEmpty();
    assertThat(scene.pod("told").schedulerMessage()).contains("its own");
  }

  private static String refused(String fields) {
    return "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, %s}]}"
        .formatted(fields);
  }
}
