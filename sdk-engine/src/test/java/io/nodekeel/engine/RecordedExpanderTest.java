package io.nodekeel.engine;

import static io.nodekeel.engine.Shapes.C16;
import static io.nodekeel.engine.Shapes.cpus;
import static io.nodekeel.engine.Shapes.pod;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/**
 * The baselines place the order that the real Cluster Autoscaler did. The file says how its answers
 * were recorded.
 */
class RecordedExpanderTest {
  @ParameterizedTest(name = "case {index}")
  @CsvFileSource(resources = "/expander-choices.txt", delimiter = '|')
  void growsTheSameGroupByTheSameNumber(
      int clusterSize, String groups, String pods, String byPrice, String byLeastWaste) {
    assertThat(order(Policies.CLASSIC_PRICE, clusterSize, groups, pods)).isIn(words(byPrice));
    assertThat(order(Policies.CLASSIC, clusterSize, groups, pods)).isIn(words(byLeastWaste));
  }

  /** The first order, as {@code GROUP=NODES}. */
  static String order(String policy, int clusterSize, String groups, String pods) {
    World world = new World().set("policy", policy);
    FakeGroup full = world.group("full", C16).bounds(clusterSize, clusterSize);
    for (int i = 0; i < clusterSize; i++) {
      full.addNode(pod("x" + i, cpus(16)));
    }
    int index = 0;
    for (String group : words(groups)) {
      String[] cells = group.split(",", -1);
      world
          .group(
              "g" + index++,
              NodeShape.builder(resources(cells)).gpus(Integer.parseInt(cells[2])).build())
          .bounds(0, Integer.parseInt(cells[3]))
          .price(Double.parseDouble(cells[4]));
    }
    for (String alike : words(pods)) {
      String[] cells = alike.split(",", -1);
      world.pend(
          Integer.parseInt(cells[3]),
          PodShape.of(resources(cells), GpuRequest.whole(Integer.parseInt(cells[2]))));
    }
    return Joiner.on(' ').withKeyValueSeparator('=').join(world.increases());
  }

  private static Resources resources(String[] cells) {
    return Resources.ofMib(Long.parseLong(cells[0]), Long.parseLong(cells[1]));
  }

  private static List<String> words(String text) {
    return Splitter.on(' ').splitToList(text);
  }
}
