package io.nodekeel.api.provider;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Iterables;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Spelling;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The cloud plug-ins that a class loader offers. A broken one hides no other. Immutable. */
public final class ProviderCatalog {

  private final ImmutableSortedMap<String, CloudProviderFactory> factories;
  private final ImmutableMap<String, String> clashes;
  private final ImmutableList<String> problems;

  private ProviderCatalog(
      Map<String, List<CloudProviderFactory>> byName, Collection<String> broken) {
    ImmutableSortedMap.Builder<String, CloudProviderFactory> unique =
        ImmutableSortedMap.naturalOrder();
    ImmutableMap.Builder<String, String> clashing = ImmutableMap.builder();
    byName.forEach(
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
                    + " share the provider name '"
                    + name
                    + "'; leave one of them on the class path");
          }
        });
    factories = unique.buildOrThrow();
    clashes = clashing.buildOrThrow();
    problems = ImmutableList.copyOf(Iterables.concat(broken, clashes.values()));
  }

  /** Finds plug-ins with {@link ServiceLoader}. Creates their factories, but no provider. */
  public static ProviderCatalog discover(ClassLoader loader) {
    PluginScan scan = new PluginScan(loader);
    return new ProviderCatalog(scan.factoriesByName(), scan.problems());
  }

  /** The usable factories by name. */
  public ImmutableSortedMap<String, CloudProviderFactory> factories() {
    return factories;
  }

  /** A sentence for each plug-in that cannot be used, naming its class and the cause. */
  public ImmutableList<String> problems() {
    return problems;
  }

  /**
   * The factory with this name.
   *
   * @throws ConfigException if there is none, or more than one
   */
  public CloudProviderFactory factory(String name) {
    CloudProviderFactory factory = factories.get(name);
    if (factory != null) {
      return factory;
    }
    String clash = clashes.get(name);
    if (clash != null) {
      throw new ConfigException(clash);
    }
    String hint =
        factories.isEmpty()
            ? "; add its module to the class path"
            : Spelling.suggestion(name, factories.keySet());
    throw new ConfigException(
        "there is no provider '"
            + name
            + "'"
            + hint
            + problems.stream().map(problem -> "\nunusable: " + problem).collect(joining()));
  }
}
