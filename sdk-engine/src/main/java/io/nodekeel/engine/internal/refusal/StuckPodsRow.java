package io.nodekeel.engine.internal.refusal;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.state.Row;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * {@link StuckPods} as a stored row. The equivalence group is derived from the pod that the row
 * names, so the row is not restored if that pod has gone or changed.
 */
final class StuckPodsRow {
  static final String ROW = "refused";
  private static final int FIRST_GROUP_FIELD = 10;
  private static final String NO_FIT = "-";

  private final String podId;
  private final int shapeHash;
  private final Instant createdBy;
  private final StuckPods.Stage stage;
  private final StuckPods.@Nullable Fit fit;
  private final int heldBack;
  private final boolean trialHelped;
  private final Instant refusedNodesUpTo;
  private final Set<Integer> knownGroupHashes;
  private final Set<String> refusedGroups;

  StuckPodsRow(Row row) {
    podId = row.text(0);
    shapeHash = row.number(1);
    createdBy = row.instant(2);
    stage = StuckPods.Stage.valueOf(row.text(3));
    fit = row.text(4).equals(NO_FIT) ? null : new StuckPods.Fit(row.text(4), row.instant(5));
    heldBack = Math.max(0, row.number(6));
    trialHelped = Boolean.parseBoolean(row.text(7));
    refusedNodesUpTo = row.instant(8);
    knownGroupHashes =
        Splitter.on(',')
            .omitEmptyStrings()
            .splitToStream(row.text(9))
            .map(Integer::valueOf)
            .collect(toImmutableSet());
    refusedGroups = ImmutableSet.copyOf(row.textsFrom(FIRST_GROUP_FIELD));
  }

  static Row of(StuckPods stuck) {
    Pod first = stuck.members.get(0);
    StuckPods.Fit current = stuck.fit;
    List<Object> fields =
        Lists.newArrayList(
            first.id(),
            first.shape().hashCode(),
            stuck.createdBy,
            stuck.stage,
            current == null ? NO_FIT : current.podId(),
            current == null ? NO_FIT : current.since(),
            stuck.heldBack,
            stuck.trialHelped,
            stuck.refusedNodesUpTo,
            Joiner.on(',').join(stuck.knownGroupHashes));
    fields.addAll(stuck.refusedGroups);
    return Row.of(ROW, fields.toArray());
  }

  Optional<StuckPods> restore(Map<String, Pod> pending, List<Node> nodes) {
    Pod pod = pending.get(podId);
    if (pod == null || pod.shape().hashCode() != shapeHash) {
      return Optional.empty();
    }
    StuckPods stuck = new StuckPods(EquivalenceGroup.of(pod), createdBy);
    stuck.stage = stage;
    stuck.fit = fit;
    stuck.heldBack = heldBack;
    stuck.trialHelped = trialHelped;
    stuck.refusedNodesUpTo = refusedNodesUpTo;
    stuck.refusedNodes =
        nodes.stream()
            .filter(node -> !node.createdAt().isAfter(refusedNodesUpTo))
            .map(Node::name)
            .collect(toImmutableSet());
    stuck.knownGroupHashes = knownGroupHashes;
    stuck.refusedGroups = refusedGroups;
    return Optional.of(stuck);
  }
}
