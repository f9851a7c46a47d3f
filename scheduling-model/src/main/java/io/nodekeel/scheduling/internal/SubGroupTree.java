package io.nodekeel.scheduling.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.model.podgroup.SubGroup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The subgroups of a pod group as a tree. */
public final class SubGroupTree {
  private final List<SubGroup> subGroups;
  private final Map<String, Integer> positions = new HashMap<>();
  private final Forest forest;

  /**
   * Links the subgroups.
   *
   * @throws Malformed for the first empty or repeated name, else the first unknown parent, else a
   *     cycle
   */
  public SubGroupTree(List<SubGroup> subGroups) {
    this.subGroups = subGroups;
    for (int i = 0; i < subGroups.size(); i++) {
      String name = subGroups.get(i).getName();
      if (name.isEmpty()) {
        throw new Malformed(i, "name", "a subgroup's name is empty");
      }
      if (positions.putIfAbsent(name, i) != null) {
        throw new Malformed(i, "name", "duplicate subgroup name \"" + name + "\"");
      }
    }
    Map<String, String> parents = new HashMap<>();
    for (SubGroup subGroup : subGroups) {
      String parent = subGroup.getParent();
      if (parent != null && !positions.containsKey(parent)) {
        throw new Malformed(
            positionOf(subGroup.getName()),
            "parent",
            "the parent \""
                + parent
                + "\" of subgroup \""
                + subGroup.getName()
                + "\" does not exist");
      }
      parents.put(subGroup.getName(), requireNonNullElse(parent, Forest.ROOT));
    }
    forest = new Forest(parents);
    ImmutableList<String> cyclic = forest.onCycles().asList();
    if (!cyclic.isEmpty()) {
      String name = cyclic.get(0);
      throw new Malformed(
          positionOf(name),
          "parent",
          "subgroup \"" + name + "\" is its own ancestor: the parents form a cycle");
    }
  }

  public Forest forest() {
    return forest;
  }

  /** The index in the spec's list. */
  public int positionOf(String name) {
    return requireNonNull(positions.get(name), name);
  }

  public SubGroup get(String name) {
    return subGroups.get(positionOf(name));
  }

  /** The subgroups do not form a tree, because of one field of one subgroup. */
  public static final class Malformed extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public final int position;
    public final String field;

    Malformed(int position, String field, String message) {
      super(message);
      this.position = position;
      this.field = field;
    }
  }
}
