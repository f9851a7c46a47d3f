package io.nodekeel.scheduling.validation;

import com.google.common.collect.Lists;
import io.nodekeel.scheduling.constants.NodeLabels;
import io.nodekeel.scheduling.internal.Syntax;
import io.nodekeel.scheduling.model.topology.Topology;
import io.nodekeel.scheduling.model.topology.TopologyLevel;
import io.nodekeel.scheduling.model.topology.TopologySpec;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rules for a Topology: those of its CRD, and those of KAI's webhook on aliases. */
final class TopologyRules {
  private static final FieldPath LEVELS = FieldPath.SPEC.field("levels");
  private static final Pattern LABEL_KEY = Pattern.compile(Syntax.LABEL_KEY);

  private TopologyRules() {}

  static void check(ValidationResult.Collector found, @Nullable Topology old, Topology topology) {
    List<TopologyLevel> levels = topology.specOrEmpty().getLevels();
    if (levels.isEmpty() || levels.size() > TopologySpec.MAX_LEVELS) {
      found.error(
          LEVELS, "needs from 1 to " + TopologySpec.MAX_LEVELS + " levels, not " + levels.size());
    }
    if (old != null && !labelsOf(old).equals(labelsOf(topology))) {
      found.error(LEVELS, "the node labels are immutable; only aliases may change");
    }
    Set<String> allLabels = Set.copyOf(labelsOf(topology));
    Set<String> labels = new HashSet<>();
    Set<String> aliases = new HashSet<>();
    for (int i = 0; i < levels.size(); i++) {
      FieldPath labelPath = LEVELS.index(i).field("nodeLabel");
      String label = levels.get(i).getNodeLabel();
      checkKey(found, labelPath, label, labels);
      if (label.equals(NodeLabels.HOSTNAME) && i < levels.size() - 1) {
        found.error(labelPath, label + " may only be the last level");
      }
      String alias = levels.get(i).getAlias();
      if (alias != null) {
        FieldPath aliasPath = LEVELS.index(i).field("alias");
        checkKey(found, aliasPath, alias, aliases);
        if (allLabels.contains(alias)) {
          found.error(aliasPath, "the alias \"" + alias + "\" is also a node label");
        }
      }
    }
  }

  private static void checkKey(
      ValidationResult.Collector found, FieldPath path, String key, Set<String> seen) {
    // The length comes first: the pattern recurses on each dot.
    if (key.length() > Syntax.LABEL_KEY_LENGTH || !LABEL_KEY.matcher(key).matches()) {
      found.error(path, "must be a label key such as topology.kubernetes.io/zone");
    } else if (!seen.add(key)) {
      found.error(path, "\"" + key + "\" must be unique, but an earlier level has it too");
    }
  }

  private static List<String> labelsOf(Topology topology) {
    return Lists.transform(topology.specOrEmpty().getLevels(), TopologyLevel::getNodeLabel);
  }
}
