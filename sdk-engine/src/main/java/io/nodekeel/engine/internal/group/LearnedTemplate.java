package io.nodekeel.engine.internal.group;

import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.internal.config.TaintKinds;
import io.nodekeel.engine.internal.state.Row;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a group's new nodes really offer, going by the newest that became ready. A template that
 * promises too much would be bought again and again.
 */
final class LearnedTemplate {
  static final String ROW = "template";

  /** Labels that follow from the machine and its place, so that one node can vouch for them. */
  private static final Pattern UNIFORM_LABEL =
      Pattern.compile(
          "(beta\\.)?kubernetes\\.io/(os|arch|instance-type)|node\\.kubernetes\\.io/instance-type"
              + "|topology\\.kubernetes\\.io/(zone|region)|nodekeel\\.io/.*"
              + "|nvidia\\.com/(gpu\\.(?!clique).*|cuda\\..*|mig\\.capable)|feature\\.node\\.kubernetes\\.io/.*");

  private final String groupId;
  private String modelName = "";
  private Map<String, String> modelLabels = Map.of();

  /** The labels on which all earlier models agreed; null before the second. */
  private @Nullable Map<String, String> agreedLabels;

  /** The fingerprint of the template that {@link #learned} corrects. */
  private String basis = "";

  /** Without the overhead of known DaemonSets, which may change while the group has no node. */
  private @Nullable NodeShape learned;

  private Optional<NodeShape> declared = Optional.empty();
  private String declaredPrint = "";
  private List<PodShape> daemons = List.of();
  private Optional<NodeShape> corrected = Optional.empty();
  private boolean outdated = true;

  LearnedTemplate(String groupId) {
    this.groupId = groupId;
  }

  /** What a new node leaves to pods. What was learned lapses when the declared template changes. */
  Optional<NodeShape> correct(Optional<NodeShape> template, List<PodShape> currentDaemons) {
    update(template, currentDaemons);
    if (outdated) {
      outdated = false;
      corrected =
          (learned != null && basis.equals(declaredPrint) ? Optional.of(learned) : declared)
              .map(shape -> Overhead.ofDaemons(daemons, shape).takenFrom(shape));
    }
    return corrected;
  }

  /** Learns from a node that has just arrived, and goes on learning from it until the next does. */
  void observe(
      Node node, boolean arrived, Optional<NodeShape> template, List<PodShape> currentDaemons) {
    update(template, currentDaemons);
    if (arrived) {
      boolean continues = !modelName.isEmpty() && basis.equals(declaredPrint);
      agreedLabels =
          !continues
              ? null
              : agreedLabels == null
                  ? modelLabels
                  : Maps.difference(agreedLabels, modelLabels).entriesInCommon();
      modelName = node.name();
      basis = declaredPrint;
    }
    if (node.name().equals(modelName) && basis.equals(declaredPrint)) {
      modelLabels = node.shape().labels();
      NodeShape shape = describe(node.shape());
      Overhead seen =
          Overhead.of(
              node.pods().stream()
                  .filter(pod -> pod.mobility() == Pod.Mobility.NODE_BOUND)
                  .map(Pod::shape));
      learned = seen.beyond(Overhead.ofDaemons(daemons, shape)).takenFrom(shape);
      outdated = true;
    }
  }

  void save(Consumer<Row> rows) {
    if (learned != null) {
      rows.accept(
          Row.of(
              ROW,
              Stream.concat(Stream.of(groupId, basis), ShapeWords.write(learned).stream())
                  .toArray()));
    }
  }

  static Consumer<LearnedTemplate> parse(Row row) {
    String storedBasis = row.text(1);
    NodeShape stored = ShapeWords.read(row.textsFrom(2));
    return template -> {
      if (template.learned == null) {
        template.basis = storedBasis;
        template.learned = stored;
        template.outdated = true;
      }
    };
  }

  private void update(Optional<NodeShape> template, List<PodShape> currentDaemons) {
    if (!template.equals(declared)) {
      declared = template;
      declaredPrint = template.map(ShapeWords::fingerprint).orElse("");
      outdated = true;
    }
    outdated |= !currentDaemons.equals(daemons);
    daemons = currentDaemons;
  }

  /** One node's stray labels and taints must not stand for the group. */
  private NodeShape describe(NodeShape real) {
    return real.toBuilder()
        .gpuMemoryMib(
            real.gpuMemoryMib() > 0
                ? real.gpuMemoryMib()
                : declared.map(NodeShape::gpuMemoryMib).orElse(0L))
        .labels(
            Maps.filterEntries(
                real.labels(), label -> standsForGroup(label.getKey(), label.getValue())))
        .taints(
            declared
                .<List<Taint>>map(NodeShape::taints)
                .orElseGet(
                    () ->
                        real.taints().stream()
                            .filter(taint -> !TaintKinds.isPassing(taint))
                            .toList()))
        .build();
  }

  private boolean standsForGroup(String key, String value) {
    if (key.equals(NodeLabels.HOSTNAME) || key.equals(NodeLabels.NAME)) {
      return false;
    } else if (declared.filter(template -> template.labels().containsKey(key)).isPresent()
        || UNIFORM_LABEL.matcher(key).matches()) {
      return true;
    }
    return agreedLabels == null ? declared.isEmpty() : value.equals(agreedLabels.get(key));
  }
}
