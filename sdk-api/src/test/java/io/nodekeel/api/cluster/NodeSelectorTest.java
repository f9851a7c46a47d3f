package io.nodekeel.api.cluster;

import static io.nodekeel.api.cluster.LabelRequirement.in;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Selectors that are joined by {@link NodeSelector#and}. */
class NodeSelectorTest {
  @Test
  void manyDifferentChoicesCostTheirSum() {
    NodeSelector all = NodeSelector.ANY;
    Map<String, String> labels = new HashMap<>();
    for (int i = 0; i < 64; i++) {
      all = all.and(either("a" + i, "b" + i));
      labels.put((i % 2 == 0 ? "a" : "b") + i, "1");
    }

    assertThat(all.toString()).hasSizeLessThan(64 * 40);
    assertThat(all.matches(labels)).isTrue();
    labels.remove("b63");
    assertThat(all.matches(labels)).isFalse();
  }

  @Test
  void whatIsRepeatedCountsOnce() {
    NodeSelector both = only("c").and(either("a", "b"));

    assertThat(both.and(either("a", "b")).and(only("c")).and(NodeSelector.ANY)).isEqualTo(both);
    assertThat(both).isNotEqualTo(only("c").and(either("a", "d"))).isNotEqualTo(only("c"));
    assertThat(only("a").and(only("b")))
        .isEqualTo(NodeSelector.allOf(List.of(in("a", "1"), in("b", "1"))));
  }

  @Test
  void readsAsASentence() {
    assertThat(NodeSelector.ANY).hasToString("any node");
    assertThat(NodeSelector.anyOf(List.of())).hasToString("no node");
    assertThat(either("a", "b")).hasToString("a in [1], or b in [1]");
    assertThat(either("a", "b").and(only("c"))).hasToString("c in [1] and (a in [1], or b in [1])");
  }

  @Test
  void itsHashIsTheSameInEveryRun() {
    assertThat(either("a", "b").and(only("c")).hashCode()).isEqualTo(12388021);
  }

  @Test
  void matchesJustWhereEachPartHasATermThatDoes() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      Map<String, String> labels = Map.of("k0", "1", "k1", "1", "k2", "" + random.nextInt(2));
      NodeSelector joined = NodeSelector.ANY;
      boolean expected = true;
      for (int part = random.nextInt(4); part > 0; part--) {
        List<List<LabelRequirement>> terms =
            Stream.generate(
                    () ->
                        Stream.generate(() -> in("k" + random.nextInt(4), "1"))
                            .limit(random.nextInt(3))
                            .toList())
                .limit(random.nextInt(4))
                .toList();
        joined = joined.and(NodeSelector.anyOf(terms));
        expected &=
            terms.stream().anyMatch(term -> term.stream().allMatch(each -> each.matches(labels)));
      }

      assertThat(joined.matches(labels)).as("%s on %s", joined, labels).isEqualTo(expected);
    }
  }

  private static NodeSelector only(String key) {
    return NodeSelector.allOf(List.of(in(key, "1")));
  }

  private static NodeSelector either(String key, String other) {
    return NodeSelector.anyOf(List.of(List.of(in(key, "1")), List.of(in(other, "1"))));
  }
}
