package io.nodekeel.scheduling.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Names linked to their parents, as queues and subgroups are. It uses no recursion, so any depth is
 * safe.
 */
public final class Forest {
  /** The parent of the top level. */
  public static final String ROOT = "";

  private final Map<String, String> parents;
  private final Map<String, List<String>> children = new HashMap<>();
  private final Set<String> rooted = new LinkedHashSet<>();

  /** Takes each name's parent, or {@link #ROOT}. No name may be {@link #ROOT} itself. */
  public Forest(Map<String, String> parents) {
    checkArgument(!parents.containsKey(ROOT), "a name is empty");
    this.parents = new TreeMap<>(parents);
    this.parents.forEach(
        (name, parent) -> children.computeIfAbsent(parent, unused -> new ArrayList<>()).add(name));
    Deque<String> next = new ArrayDeque<>(childrenOf(ROOT));
    while (!next.isEmpty()) {
      String name = next.remove();
      rooted.add(name);
      next.addAll(childrenOf(name));
    }
  }

  public String parentOf(String name) {
    return requireNonNull(parents.get(name), name);
  }

  /** The direct children, by name. */
  public List<String> childrenOf(String name) {
    return Collections.unmodifiableList(children.getOrDefault(name, List.of()));
  }

  /** The names that lead up to the root, each after its parent. */
  public ImmutableList<String> topDown() {
    return ImmutableList.copyOf(rooted);
  }

  public boolean isRooted(String name) {
    return rooted.contains(name);
  }

  /**
   * Where the way up from a name that is not rooted goes wrong: the first name that is missing or
   * that is met twice.
   */
  public String deadEnd(String name) {
    Set<String> seen = new HashSet<>();
    String at = name;
    while (parents.containsKey(at) && seen.add(at)) {
      at = parentOf(at);
    }
    return at;
  }

  /** The names that are their own ancestors, by name. */
  public ImmutableSet<String> onCycles() {
    Set<String> found = new TreeSet<>();
    Map<String, String> firstReachedFrom = new HashMap<>();
    for (String start : parents.keySet()) {
      String at = start;
      while (parents.containsKey(at) && firstReachedFrom.putIfAbsent(at, start) == null) {
        at = parentOf(at);
      }
      // A walk that runs into its own trail has closed a cycle.
      if (start.equals(firstReachedFrom.get(at))) {
        while (found.add(at)) {
          at = parentOf(at);
        }
      }
    }
    return ImmutableSet.copyOf(found);
  }
}
