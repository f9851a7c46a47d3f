package io.nodekeel.engine.internal.group.template;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.MapDifference;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.engine.internal.state.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Evidence as stored rows. Nodes of one group share most labels, so each row names only those in
 * which it differs from the group's row before it, and does not repeat that row's devices.
 */
final class EvidenceRows {
  static final String ROW = "evidence";

  /** What release 0.1 stored: one conclusion for each group. */
  static final String CONCLUSION_ROW = "template";

  /** Marks a label that the previous row has and this one lacks. No label can have this value. */
  private static final String ABSENT = "!";

  private static final int FIRST_SHAPE_FIELD = 9;

  /** Stands among the traits, and says that the devices are those of the previous row. */
  private static final String SAME_DEVICES = "SAME_DEVICES";

  /** What comes before a group's first row. */
  static final NodeShape NOTHING = NodeShape.builder(Resources.NONE).build();

  private EvidenceRows() {}

  /** {@code template} decides which overhead is left out because DaemonSets explain it. */
  static void write(
      String groupId, List<Evidence> nodes, Optional<NodeShape> template, Consumer<Row> rows) {
    NodeShape before = NOTHING;
    for (Evidence node : nodes) {
      MapDifference<String, String> change =
          Maps.difference(before.labels(), node.shape().labels());
      NodeShape.Builder delta = node.shape().toBuilder().labels(change.entriesOnlyOnRight());
      change
          .entriesDiffering()
          .forEach((key, values) -> delta.label(key, requireNonNull(values.rightValue())));
      change.entriesOnlyOnLeft().keySet().forEach(key -> delta.label(key, ABSENT));
      List<Object> traits = new ArrayList<>(node.traits());
      if (!before.devices().isEmpty() && before.devices().equals(node.shape().devices())) {
        traits.add(SAME_DEVICES);
        delta.devices(List.of());
      }
      before = node.shape();
      Overhead overhead = node.overheadBeyondDaemons(template.orElse(node.shape()));
      List<Object> fields =
          Lists.newArrayList(
              groupId,
              node.fingerprint(),
              node.node(),
              node.createdAt(),
              node.seenAt(),
              Joiner.on(',').join(traits),
              overhead.requests().cpuMillis(),
              overhead.requests().memoryBytes(),
              overhead.pods());
      fields.addAll(ShapeCodec.write(delta.build()));
      rows.accept(Row.of(ROW, fields.toArray()));
    }
  }

  /** Returns a function that builds the row's evidence, given the shape of the previous row. */
  static Function<NodeShape, Evidence> read(Row row) {
    if (row.type().equals(CONCLUSION_ROW)) {
      Evidence concluded =
          new Evidence(
              row.text(2),
              row.instant(3),
              row.text(1),
              Instant.MAX,
              Sets.immutableEnumSet(
                  Evidence.Trait.CONCLUDED, Evidence.Trait.WATCHED, Evidence.Trait.SETTLED),
              ShapeCodec.read(row.textsFrom(4)),
              Overhead.NONE,
              List.of());
      return before -> concluded;
    }
    String fingerprint = row.text(1);
    String node = row.text(2);
    Instant createdAt = row.instant(3);
    Instant seenAt = row.instant(4);
    List<String> names = Splitter.on(',').splitToList(row.text(5));
    ImmutableSet<Evidence.Trait> traits =
        Stream.of(Evidence.Trait.values())
            .filter(trait -> names.contains(trait.name()))
            .collect(Sets.toImmutableEnumSet());
    Overhead overhead =
        new Overhead(
            Resources.of(Long.parseLong(row.text(6)), Long.parseLong(row.text(7))),
            Math.max(0, row.number(8)),
            List.of());
    Evidence delta =
        new Evidence(
            node,
            createdAt,
            fingerprint,
            seenAt,
            traits,
            ShapeCodec.read(row.textsFrom(FIRST_SHAPE_FIELD)),
            overhead,
            List.of());
    return before -> {
      Map<String, String> labels = new LinkedHashMap<>(before.labels());
      labels.putAll(delta.shape().labels());
      labels.values().removeIf(ABSENT::equals);
      return delta.withShape(
          delta.shape().toBuilder()
              .labels(labels)
              .devices((names.contains(SAME_DEVICES) ? before : delta.shape()).devices())
              .build());
    };
  }
}
