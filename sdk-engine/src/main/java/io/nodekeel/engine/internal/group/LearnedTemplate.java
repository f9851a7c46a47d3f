package io.nodekeel.engine.internal.group;

import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.engine.internal.config.TaintKinds;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
              + "|topology\\.[\\w.]+/(zone|region)|nodekeel\\.io/.*"
              + "|nvidia\\.com/(gpu\\.(?!clique).*|cuda\\..*|mig\\.capable)|feature\\.node\\.kubernetes\\.io/.*");

  /** How long one node's word stands for a taint that the template lacks. */
  private static final Duration LONE_TAINT_LASTS = Duration.ofHours(1);

  private final String groupId;
  private String modelName = "";
  private Instant modelCreatedAt = Instant.MIN;
  private Map<String, String> modelLabels = Map.of();

  /**
   * The taints that the model was seen to start with and keep, which are no one's later addition.
   */
  private List<Taint> bornTaints = List.of();

  /** Taints that a node registered with, or that an earlier model had too. */
  private final Set<Taint> vouchedTaints = new HashSet<>();

  /** The last node that ran out of time with fewer GPUs than promised, and how many it had. */
  private String shortNode = "";

  private int shortGpus;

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

  /**
   * What a healthy node has: the declared template, with the GPUs and taints that real nodes have
   * shown.
   */
  Optional<NodeShape> promise(Optional<NodeShape> template) {
    NodeShape known = learned;
    update(template, daemons);
    return known == null || !basis.equals(declaredPrint)
        ? template
        : template.map(
            shape ->
                known.gpus() >= shape.gpus() && known.taints().equals(shape.taints())
                    ? shape
                    : shape.toBuilder()
                        .gpus(Math.min(known.gpus(), shape.gpus()))
                        .taints(known.taints())
                        .build());
  }

  /**
   * Whether a new node's shortage of GPUs is the template's fault, as it is if the last had as few.
   */
  boolean explainsShortage(Node node) {
    boolean repeated =
        !shortNode.equals(node.name()) && shortGpus == node.shape().gpus() && shortGpus > 0;
    shortNode = node.name();
    shortGpus = node.shape().gpus();
    return repeated;
  }

  /**
   * Takes a node that has become ready as the model, unless a newer one is. {@code watched} if it
   * was seen starting.
   */
  void arrived(Node node, boolean watched, Optional<NodeShape> template) {
    update(template, daemons);
    boolean sameBasis = !modelName.isEmpty() && basis.equals(declaredPrint);
    int age = node.createdAt().compareTo(modelCreatedAt);
    if (node.name().equals(modelName) && age == 0) {
      return;
    }
    boolean isNewest = age > 0 || (age == 0 && sameBasis);
    if (sameBasis) {
      Map<String, String> other = isNewest ? modelLabels : node.shape().labels();
      agreedLabels =
          agreedLabels == null ? other : Maps.difference(agreedLabels, other).entriesInCommon();
    } else if (isNewest) {
      agreedLabels = null;
    }
    if (isNewest) {
      vouchedTaints.addAll(bornTaints);
      List<Taint> known = learned == null || !sameBasis ? List.of() : learned.taints();
      bornTaints =
          node.shape().taints().stream()
              .filter(taint -> (watched || known.contains(taint)) && !TaintKinds.isPassing(taint))
              .toList();
      modelName = node.name();
      modelCreatedAt = node.createdAt();
      basis = declaredPrint;
    }
  }

  /** Goes on learning from the model for as long as it is ready. */
  void observe(Node node, Optional<NodeShape> template, List<PodShape> currentDaemons) {
    update(template, currentDaemons);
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

  /**
   * In time, drops the taints that only one node has shown, and only after it registered. Someone
   * may have put them on it while it started, and a group whose template repels every pod would
   * never get the node that sets it right.
   */
  void forgetLoneTaints(Pass pass) {
    NodeShape shape = learned;
    if (shape == null || declared.isEmpty() || bornTaints.isEmpty()) {
      return;
    }
    List<Taint> promised = declared.get().taints();
    List<Taint> lone =
        bornTaints.stream()
            .filter(taint -> !promised.contains(taint) && !vouchedTaints.contains(taint))
            .toList();
    if (!lone.isEmpty() && pass.isDue(modelCreatedAt.plus(LONE_TAINT_LASTS))) {
      vouchedTaints.addAll(lone);
      bornTaints = bornTaints.stream().filter(taint -> !lone.contains(taint)).toList();
      learned =
          shape.toBuilder()
              .taints(shape.taints().stream().filter(taint -> !lone.contains(taint)).toList())
              .build();
      outdated = true;
    }
  }

  /** Notes taints that a node registered with, which are therefore nobody's later addition. */
  void vouchFor(List<Taint> taints) {
    vouchedTaints.addAll(taints);
  }

  void save(Consumer<Row> rows) {
    if (learned != null) {
      rows.accept(
          Row.of(
              ROW,
              Stream.concat(
                      Stream.of(groupId, basis, modelName, modelCreatedAt),
                      ShapeWords.write(learned).stream())
                  .toArray()));
    }
  }

  static Consumer<LearnedTemplate> parse(Row row) {
    String storedBasis = row.text(1);
    String model = row.text(2);
    Instant createdAt = row.instant(3);
    NodeShape stored = ShapeWords.read(row.textsFrom(4));
    return template -> {
      if (template.learned == null) {
        template.basis = storedBasis;
        template.learned = stored;
        template.modelName = model;
        template.modelCreatedAt = createdAt;
        template.modelLabels = stored.labels();
        template.agreedLabels = stored.labels();
        template.bornTaints = stored.taints();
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
            Stream.concat(
                    declared.stream().flatMap(template -> template.taints().stream()),
                    real.taints().stream()
                        .filter(
                            taint ->
                                declared.isPresent()
                                    ? bornTaints.contains(taint)
                                    : !TaintKinds.isPassing(taint)))
                .distinct()
                .toList())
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
