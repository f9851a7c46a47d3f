package io.nodekeel.api.internal.plugin;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Iterables;
import io.nodekeel.api.config.Setting;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;

/** The plug-ins of one kind that a class loader offers. A broken one hides no other. Immutable. */
public final class PluginCatalog<F> {
  /**
   * How factories of one type describe themselves.
   *
   * @param noun what messages call such a plug-in
   */
  public record Kind<F>(
      String noun,
      Class<F> type,
      Function<F, String> name,
      Function<F, List<Setting<?>>> settings) {}

  private final ImmutableSortedMap<String, F> factories;
  private final ImmutableMap<String, String> clashes;
  private final ImmutableList<String> problems;

  /** Finds plug-ins with {@link ServiceLoader}, and creates their factories. */
  public PluginCatalog(Kind<F> kind, ClassLoader loader) {
    PluginScan<F> scan = new PluginScan<>(kind, loader);
    ImmutableSortedMap.Builder<String, F> unique = ImmutableSortedMap.naturalOrder();
    ImmutableMap.Builder<String, String> clashing = ImmutableMap.builder();
    scan.factoriesByName()
        .forEach(
            (name, found) -> {
              if (found.size() == 1) {
                unique.put(name, found.get(0));
              } else {
                String classes =
                    found.stream()
                        .map(factory -> factory.getClass().getName())
                        .collect(joining(" and "));
                clashing.put(
                    name,
                    classes
                        + " share the "
                        + kind.noun()
                        + " name '"
                        + name
                        + "'; leave one of them on the class path");
              }
            });
    factories = unique.buildOrThrow();
    clashes = clashing.buildOrThrow();
    problems = ImmutableList.copyOf(Iterables.concat(scan.problems(), clashes.values()));
  }

  /** The usable factories by name. */
  public ImmutableSortedMap<String, F> factories() {
    return factories;
  }

  /** A sentence for each name that several plug-ins have. */
  public ImmutableMap<String, String> clashes() {
    return clashes;
  }

  /** A sentence for each plug-in that cannot be used, naming its class and the cause. */
  public ImmutableList<String> problems() {
    return problems;
  }

  /** The problems as lines to append to an error. */
  public String problemLines() {
    return problems.stream().map(problem -> "\nunusable: " + problem).collect(joining());
  }
}
