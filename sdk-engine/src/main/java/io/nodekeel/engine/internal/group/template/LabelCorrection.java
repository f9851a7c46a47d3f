package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.internal.device.GpuDevices;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Corrects a template's labels by those of real nodes. */
final class LabelCorrection {
  /** Labels that depend only on the machine type and location, so one node is enough evidence. */
  private static final Pattern UNIFORM =
      Pattern.compile(
          "(beta\\.)?kubernetes\\.io/(os|arch|instance-type)|node\\.kubernetes\\.io/instance-type"
              + "|topology\\.[\\w.]+/(zone|region)|nodekeel\\.io/.*"
              + "|nvidia\\.com/(gpu\\.(?!clique).*|cuda\\..*|mig\\.capable)|feature\\.node\\.kubernetes\\.io/.*");

  /** It comes and goes with a job, and draws a daemon pod to the node. */
  private static final String COMPUTE_DOMAIN = "resource.nvidia.com/computeDomain";

  /** Marks a node whose GPUs are split into MIG devices. */
  private static final String MIG = "nodekeel.io/mig";

  private static final Duration SINGLE_NODE_MISSING_LABEL_TTL = Duration.ofHours(1);

  private final Optional<NodeShape> declared;
  private final List<Evidence> nodes;
  private final Set<String> varying;
  private final ShortfallExpiry expiry;

  /** {@code varying} are the keys on which some of the group's nodes have disagreed. */
  LabelCorrection(
      Optional<NodeShape> declared,
      List<Evidence> newestFirst,
      Set<String> varying,
      ShortfallExpiry expiry) {
    this.declared = declared;
    this.nodes = newestFirst;
    this.varying = varying;
    this.expiry = expiry;
  }

  /** The labels of a new node with so many whole GPUs. */
  Map<String, String> corrected(int gpus) {
    Map<String, String> declaredLabels = declared.map(NodeShape::labels).orElse(ImmutableMap.of());
    Set<String> keys = new LinkedHashSet<>(declaredLabels.keySet());
    nodes.forEach(node -> keys.addAll(node.shape().labels().keySet()));
    Map<String, String> labels = new LinkedHashMap<>();
    keys.remove(COMPUTE_DOMAIN);
    for (String key : keys) {
      List<Evidence> voters =
          nodes.stream()
              .filter(node -> node.is(Evidence.Trait.SETTLED) || valueOn(node, key).isPresent())
              .filter(node -> !key.equals(MIG) || node.shape().gpus() >= gpus)
              .toList();
      String value = declaredLabels.get(key);
      (value == null ? undeclared(key, voters) : declared(key, value, voters))
          .ifPresent(found -> labels.put(key, found));
    }
    return labels;
  }

  private Optional<String> declared(String key, String value, List<Evidence> voters) {
    Shortfall differs =
        Shortfall.among(voters, node -> !valueOn(node, key).equals(Optional.of(value)));
    // If a node was already bought in vain for a label, wait long before buying another.
    boolean applies =
        expiry.holds(
            differs,
            node ->
                node.is(Evidence.Trait.DISAPPOINTED) || valueOn(node, key).isPresent()
                    ? Shortfall.MAX_TTL
                    : SINGLE_NODE_MISSING_LABEL_TTL);
    return applies ? valueOn(differs.newest(), key) : Optional.of(value);
  }

  private Optional<String> undeclared(String key, List<Evidence> voters) {
    Multiset<String> values = LinkedHashMultiset.create();
    Lists.reverse(voters).forEach(node -> valueOn(node, key).ifPresent(values::add));
    Optional<String> commonest =
        values.elementSet().stream().max(Comparator.comparingInt(values::count));
    if (key.equals(GpuDevices.CLIQUE_LABEL)) {
      // The next node most likely joins the rack that the last one did.
      return voters.stream().flatMap(node -> valueOn(node, key).stream()).findFirst();
    } else if (UNIFORM.matcher(key).matches()) {
      Optional<String> usual = commonest.filter(any -> 2 * values.size() >= voters.size());
      Shortfall changed = Shortfall.among(voters, node -> !valueOn(node, key).equals(usual));
      return changed.isConfirmed() ? valueOn(changed.newest(), key) : usual;
    }
    boolean confirmed =
        values.size() >= 2
            || (declared.isEmpty() && nodes.size() == 1)
            || voters.stream().anyMatch(node -> node.is(Evidence.Trait.CONCLUDED));
    return commonest.filter(
        any ->
            confirmed
                && 2 * values.size() > voters.size()
                && values.elementSet().size() == 1
                && !varying.contains(key));
  }

  private static Optional<String> valueOn(Evidence node, String key) {
    return Optional.ofNullable(node.shape().labels().get(key));
  }
}
