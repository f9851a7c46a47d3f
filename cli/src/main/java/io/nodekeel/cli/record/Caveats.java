package io.nodekeel.cli.record;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.cli.output.Figures;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Where the files differ from what the cluster did: a count and an example of each kind. */
final class Caveats {
  /** Each text follows a number of pods. */
  enum Kind {
    NEVER_RAN("never got a node, so their duration is unknown and they are left out"),
    RAN_BEFORE("were running at the start, and count as submitted then"),
    RAN_AFTER("were running at the end, and count as finished then"),
    END_MISSED("went while the watch was down, and count as finished when it came back"),
    NODE_UNKNOWN("were on a node that was gone, so no group may suit them"),
    POD_GROUP_UNKNOWN("had no PodGroup any more; those that started together count as a gang"),
    GANG_SPLIT("are of a gang whose pods differ, which is written as a job for each kind of pod"),
    GANG_TOPOLOGY("are of a gang with a topology, which is written as one zone and GPU fabric"),
    GPU_MEMORY("ask for GPU memory, which is written as a share of the device that they got"),
    GPU_SHARES("ask for shares of several GPUs, which are rounded up to whole ones"),
    OTHER_RESOURCES("ask for resources without a column, such as MIG devices or local storage"),
    DEVICES("claim devices, of which only a number of whole GPUs is written"),
    SELECTOR("choose nodes by more than a GPU model and one value of each of a group's labels"),
    NEIGHBORS("have pod affinity, spread rules or host ports, which are left out"),
    VOLUMES("have volume claims, whose zones are left out"),
    BUDGET("are under a disruption budget, which is left out");

    private final String text;

    Kind(String text) {
      this.text = text;
    }
  }

  private final Multiset<Kind> counts = EnumMultiset.create(Kind.class);
  private final Map<Kind, String> examples = new EnumMap<>(Kind.class);

  void add(Kind kind, String podId) {
    counts.add(kind);
    examples.putIfAbsent(kind, podId);
  }

  List<String> sentences() {
    return examples.entrySet().stream()
        .map(
            each ->
                "Pods that "
                    + each.getKey().text
                    + ": "
                    + Figures.count(counts.count(each.getKey()))
                    + ", such as "
                    + each.getValue()
                    + ".")
        .toList();
  }
}
