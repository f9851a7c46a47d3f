package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The KAI scheduler's test of whether a topology domain has room for some of a gang's pods. It
 * comes before any node is tried, and refuses pods that fit in two cases:
 *
 * <ul>
 *   <li>The domain lacks room for as many of the largest pod as there are pods. This applies if all
 *       of them ask for the same kinds of resource.
 *   <li>No level is preferred, and all nodes lie in one domain below the required level.
 * </ul>
 *
 * <p>Immutable, and equal by value.
 */
public final class DomainCheck {
  private final ImmutableSet<String> podSets;
  private final NodeSelector nodes;
  private final ImmutableList<String> levels;
  private final int requiredLevels;
  private final boolean hasPreferredLevel;

  public DomainCheck(
      Set<String> podSets,
      NodeSelector nodes,
      List<String> levels,
      int requiredLevels,
      boolean hasPreferredLevel) {
    checkArgument(
        requiredLevels >= 0 && requiredLevels <= levels.size(),
        "%s of the levels %s cannot be required",
        requiredLevels,
        levels);
    checkArgument(requiredLevels > 0 || hasPreferredLevel, "no level is required or preferred");
    this.podSets = ImmutableSet.copyOf(podSets);
    this.nodes = requireNonNull(nodes);
    this.levels = ImmutableList.copyOf(levels);
    this.requiredLevels = requiredLevels;
    this.hasPreferredLevel = hasPreferredLevel;
  }

  public ImmutableSet<String> podSets() {
    return podSets;
  }

  /** The nodes that the scheduler counts, whether or not the pods may run on them. */
  public NodeSelector nodes() {
    return nodes;
  }

  /** The topology's node labels, the widest first. */
  public ImmutableList<String> levels() {
    return levels;
  }

  /** On how many of the first levels the pods' nodes must agree. */
  public int requiredLevels() {
    return requiredLevels;
  }

  public boolean hasPreferredLevel() {
    return hasPreferredLevel;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DomainCheck that
        && podSets.equals(that.podSets)
        && nodes.equals(that.nodes)
        && levels.equals(that.levels)
        && requiredLevels == that.requiredLevels
        && hasPreferredLevel == that.hasPreferredLevel;
  }

  @Override
  public int hashCode() {
    return Objects.hash(podSets, nodes, levels, requiredLevels, hasPreferredLevel);
  }

  @Override
  public String toString() {
    return podSets + " within " + levels.subList(0, requiredLevels) + " of " + levels;
  }
}
