package io.nodekeel.kubernetes.internal.constraints;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.LabelRequirement.Operator;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Zone and region labels other than the standard ones. A CSI driver or a cloud controller sets them
 * once a node runs, so a template, which is a node without a name, goes by the standard label.
 */
public enum ZoneLabels {
  /** For volumes and storage classes, whose use of a label shows that some driver sets it. */
  OF_ANY_DRIVER("topology\\.[^/]+"),

  /** For pods. Only well-known keys count, since no new node would ever get a mistyped one. */
  WELL_KNOWN("topology\\.gke\\.io");

  public static final String STANDARD = "topology.kubernetes.io/";
  public static final String LEGACY = "failure-domain.beta.kubernetes.io/";

  /**
   * Each such label multiplies the number of alternatives. A real term has a zone and perhaps a
   * region.
   */
  private static final int MAX_PER_TERM = 4;

  private final Pattern keys;

  ZoneLabels(String domains) {
    keys =
        Pattern.compile(
            "(%s/|[^/]*\\bcsi\\b[^/]*/|%s)(k8s-)?(zone|region)"
                .formatted(domains, Pattern.quote(LEGACY)));
  }

  /** Chooses the nodes that meet one of the terms, and the templates whose nodes will. */
  public NodeSelector anyOf(List<? extends List<LabelRequirement>> terms) {
    return NodeSelector.anyOf(terms.stream().flatMap(term -> formsOf(term).stream()).toList());
  }

  private List<List<LabelRequirement>> formsOf(List<LabelRequirement> term) {
    long late = term.stream().filter(this::comesLate).count();
    if (late == 0 || late > MAX_PER_TERM) {
      return List.of(term);
    }
    List<List<LabelRequirement>> forms = new ArrayList<>();
    for (List<List<LabelRequirement>> parts :
        Lists.cartesianProduct(term.stream().map(this::waysToMeet).toList())) {
      forms.add(Selectors.sorted(Lists.newArrayList(Iterables.concat(parts))));
    }
    return forms;
  }

  private List<List<LabelRequirement>> waysToMeet(LabelRequirement own) {
    if (!comesLate(own)) {
      return List.of(List.of(own));
    }
    String standard = STANDARD + (own.key().endsWith("zone") ? "zone" : "region");
    List<LabelRequirement> asTemplate =
        List.of(
            new LabelRequirement(standard, own.operator(), own.values()),
            Selectors.absent(own.key()),
            Selectors.absent(NodeLabels.NAME));
    // A template would meet NotIn merely by lacking the label.
    return own.operator() == Operator.NOT_IN
        ? List.of(
            List.of(own, Selectors.exists(own.key())),
            List.of(own, Selectors.exists(NodeLabels.NAME)),
            asTemplate)
        : List.of(List.of(own), asTemplate);
  }

  private boolean comesLate(LabelRequirement requirement) {
    return requirement.operator() != Operator.DOES_NOT_EXIST
        && !requirement.key().startsWith(STANDARD)
        && keys.matcher(requirement.key()).matches();
  }
}
