package io.nodekeel.release.modules;

import com.google.common.collect.Comparators;
import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Finds dependency cycles between packages.
 *
 * <p>A public package holds both entry points, which use internal packages, and the values and
 * interfaces that those packages use. Public types cannot move, so this alone is no cycle. It is
 * one if an internal package uses a public class that leads back to that package.
 */
final class PackageCycles {
  /** For each edge of the graph, one use of a class that causes it. */
  private final Table<String, String, String> edges = TreeBasedTable.create();

  private PackageCycles(Set<JavaClass> classes, Function<JavaClass, String> nodeOf) {
    for (JavaClass origin : classes) {
      for (Dependency use : origin.getDirectDependenciesFromSelf()) {
        JavaClass target = use.getTargetClass().getBaseComponentType();
        if (classes.contains(target) && !nodeOf.apply(origin).equals(nodeOf.apply(target))) {
          edges
              .row(nodeOf.apply(origin))
              .merge(
                  nodeOf.apply(target), nameOf(origin) + " -> " + nameOf(target), Comparators::min);
        }
      }
    }
  }

  /** The shortest cycle through each package that is on one. */
  static List<String> among(Collection<JavaClass> classes) {
    PackageCycles withInternals =
        new PackageCycles(
            Set.copyOf(classes),
            type -> isInternal(type.getPackageName()) ? type.getPackageName() : type.getName());
    PackageCycles publicOnly =
        new PackageCycles(
            Set.copyOf(
                classes.stream().filter(type -> !isInternal(type.getPackageName())).toList()),
            JavaClass::getPackageName);
    List<String> cycles = new ArrayList<>();
    for (String name : new TreeSet<>(classes.stream().map(JavaClass::getPackageName).toList())) {
      (isInternal(name) ? withInternals : publicOnly)
          .shortestCycleThrough(name)
          .ifPresent(cycle -> cycles.add(name + ": " + cycle));
    }
    return cycles;
  }

  static boolean isInternal(String packageName) {
    return (packageName + ".").contains(".internal.");
  }

  private Optional<String> shortestCycleThrough(String start) {
    Map<String, String> paths = new HashMap<>(edges.row(start));
    Queue<String> frontier = new ArrayDeque<>(edges.row(start).keySet());
    while (!frontier.isEmpty() && !paths.containsKey(start)) {
      String from = frontier.remove();
      edges
          .row(from)
          .forEach(
              (to, use) -> {
                if (paths.putIfAbsent(to, paths.get(from) + ", " + use) == null) {
                  frontier.add(to);
                }
              });
    }
    return Optional.ofNullable(paths.get(start));
  }

  private static String nameOf(JavaClass type) {
    return type.getName().substring(type.getPackageName().length() + 1);
  }
}
