package io.nodekeel.scheduling.predict;

import static io.nodekeel.scheduling.Fixtures.podGroup;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.model.binding.BindPhase;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.binding.BindRequestSpec;
import io.nodekeel.scheduling.model.binding.BindRequestStatus;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GangTest {
  private static final PodGroup TWO_OF_THREE =
      podGroup(
          "{minSubGroup: 2, subGroups: [{name: c, minMember: 2}, {name: b, minMember: 2}, {name: a, minMember: 2}]}");
  private static final PodGroup NESTED =
      podGroup(
          """
      minMember: 99
      subGroups:
      - {name: head, minMember: 1}
      - {name: workers, minSubGroup: 1}
      - {name: x, parent: workers, minMember: 2}
      - {name: z, parent: workers, minMember: 2}
      """);

  /** The letters are those of {@link #member}. */
  @ParameterizedTest
  @CsvSource({
    ", '', false, false, 0",
    ", w, true, false, 1",
    "0, '', true, false, 0",
    "0, ww, true, false, 1",
    "3, ww, false, false, 0",
    "3, wwww, true, false, 3",
    "3, wwg, false, false, 0",
    "3, wwf, false, false, 0",
    "3, rbw, true, true, 1",
    "3, rrt, false, false, 0",
    "3, rr, false, true, 0",
    "3, rrs, false, false, 0",
    "3, rrr, true, false, 0",
    "3, rrrww, true, false, 1"
  })
  void judgesAGroupWithoutSubgroups(
      Integer minMember, String pods, boolean ready, boolean stale, int step) {
    Gang gang = Gang.of(podGroup("minMember: " + minMember), members("=" + pods));

    assertThat(gang.isReady()).isEqualTo(ready);
    assertThat(gang.isStale()).isEqualTo(stale);
    assertThat(gang.nextStep()).isEqualTo(step == 0 ? Map.of() : Map.of(Gang.DEFAULT_LEAF, step));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a=ww b=w  c=w   | {}
      a=ww b=ww c=ww  | {a=2, b=2}
      a=w  b=ww c=ww  | {a=1, b=2}
      a=gg b=ww c=ww  | {b=2}
      b=ww c=ww       | {b=2}
      b=rr c=ww       | {c=2}
      a=rr b=rr c=w   | {c=1}
      a=rr b=rw c=ww  | {b=1, c=2}
      a=rrw b=rr c=ww | {c=2}
      a=rrrw b=rrw    | {b=1}
      a=rr b=rr       | {}
      """)
  void takesTheFirstChildrenAndThenOneMoreAtATime(String pods, String step) {
    assertThat(Gang.of(TWO_OF_THREE, members(pods)).nextStep()).hasToString(step);
  }

  @Test
  void readinessClimbsTheTree() {
    Gang gang = Gang.of(NESTED, members("x=ww z=w"));

    assertThat(gang.isReady("workers")).isTrue();
    assertThat(gang.isReady("z")).isFalse();
    assertThat(gang.isReady()).isFalse();
    assertThat(gang.missingPods()).containsExactly(entry("head", 1), entry("z", 1));
    assertThat(Gang.of(NESTED, members("head=w x=ww")).nextStep())
        .containsExactly(entry("head", 1), entry("x", 2));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gang.isReady("nope"))
        .withMessageContaining("nope");
  }

  @Test
  void anyLeafBelowItsMinimumMakesASatisfiedGroupStale() {
    Gang gang = Gang.of(TWO_OF_THREE, members("a=rr b=rr c=ww"));

    assertThat(gang.isSatisfied()).isTrue();
    assertThat(gang.isStale()).isTrue();
  }

  @Test
  void aPodThatNamesNoLeafIsStray() {
    Gang gang = Gang.of(NESTED, members("=w workers=w nope=w head=w"));

    assertThat(gang.strayPods()).containsExactly("-0", "nope-0", "workers-0");
    assertThat(gang.isReady("workers")).isFalse();
  }

  @Test
  void podsOfOtherGroupsDoNotCount() {
    List<Pod> pods = members("=ww");
    pods.get(0).getMetadata().setNamespace("other");
    pods.get(1).getMetadata().setAnnotations(Map.of("pod-group-name", "other"));

    assertThat(Gang.of(podGroup("{}"), pods).isReady()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"default, Pending, true", "default, Failed, false", "other, Pending, false"})
  void aBindRequestInFlightPlacesItsPod(String namespace, String phase, boolean placed) {
    var request =
        new BindRequest(namespace, "bind", BindRequestSpec.builder().setPodName("-0").build());
    request.setStatus(BindRequestStatus.builder().setPhase(BindPhase.of(phase)).build());

    assertThat(Gang.of(podGroup("{}"), members("=w"), List.of(request)).isSatisfied())
        .isEqualTo(placed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [{name: a}, {name: a}]                       | duplicate subgroup name "a"
      [{name: a, parent: gone}]                    | the parent "gone" of subgroup "a" does not exist
      [{name: a, parent: b}, {name: b, parent: a}] | cycle
      """)
  void aMalformedTreeIsAClearError(String subGroups, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gang.of(podGroup("subGroups: " + subGroups), List.of()))
        .withMessageContaining(message);
  }

  @Test
  void aChainTenThousandDeepGetsAnAnswer() {
    PodGroup deep =
        new PodGroup(
            "default", "job", PodGroupSpec.builder().setSubGroups(Fixtures.chain(10_000)).build());

    assertThat(Gang.of(deep, List.of()).isReady()).isFalse();
    assertThat(Gang.of(deep, members("s9999=w")).nextStep()).containsExactly(entry("s9999", 1));
  }

  /** Reads {@code leaf=letters ...}, with one letter for each pod. */
  private static List<Pod> members(String text) {
    List<Pod> pods = new ArrayList<>();
    for (String part : text.split(" +", -1)) {
      String leaf = part.substring(0, part.indexOf('='));
      String states = part.substring(leaf.length() + 1);
      IntStream.range(0, states.length()).forEach(i -> pods.add(member(leaf, i, states.charAt(i))));
    }
    return pods;
  }

  /** A pod that is waiting, gated, bound, running, terminating, succeeded or failed. */
  private static Pod member(String leaf, int index, char state) {
    PodBuilder pod =
        Fixtures.pod("pod-group-name=job")
            .edit()
            .editMetadata()
            .withName(leaf + "-" + index)
            .withLabels(leaf.isEmpty() ? Map.of() : Map.of("kai.scheduler/subgroup-name", leaf))
            .withDeletionTimestamp(state == 't' ? "2026-01-01T00:00:00Z" : null)
            .endMetadata();
    if (state == 'g') {
      pod.editSpec().addNewSchedulingGate("wait").endSpec();
    } else if (state != 'w') {
      pod.editSpec().withNodeName("node").endSpec();
    }
    return pod.withNewStatus()
        .withPhase(
            Map.of('r', "Running", 't', "Running", 's', "Succeeded", 'f', "Failed")
                .getOrDefault(state, "Pending"))
        .endStatus()
        .build();
  }
}
