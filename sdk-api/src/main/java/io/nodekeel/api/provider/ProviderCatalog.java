package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Iterables;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Spelling;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;

/** The cloud plug-ins that a class loader offers. A broken one hides no other. Immutable. */
public final class ProviderCatalog {
  private static final String SERVICE_FILE =
      "META-INF/services/" + CloudProviderFactory.class.getName();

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
    Map<String, List<CloudProviderFactory>> byName = new TreeMap<>();
    Set<String> broken = new LinkedHashSet<>();
    Iterator<CloudProviderFactory> found =
        ServiceLoader.load(CloudProviderFactory.class, loader).iterator();
    // The loader steps past a bad entry, but fails for ever if it cannot list the service files.
    for (int repeats = 0; repeats < 100; ) {
      try {
        if (!found.hasNext()) {
          break;
        }
        CloudProviderFactory factory = found.next();
        describe(factory, broken)
            .ifPresent(name -> byName.computeIfAbsent(name, key -> new ArrayList<>()).add(factory));
      } catch (ServiceConfigurationError | RuntimeException e) {
        repeats +=
            broken.add(
                    e.getMessage()
                        + (e.getCause() == null ? "" : ": " + Throwables.getRootCause(e)))
                ? 0
                : 1;
      } catch (LinkageError e) {
        List<String> unlinkable = unlinkableClasses(loader);
        repeats +=
            broken.addAll(
                    unlinkable.isEmpty()
                        ? List.of("a provider cannot be loaded: " + e)
                        : unlinkable)
                ? 0
                : 1;
      }
    }
    return new ProviderCatalog(byName, broken);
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

  /** The factory's name, if it answers for its name and settings. */
  private static Optional<String> describe(CloudProviderFactory factory, Set<String> broken) {
    try {
      String name = factory.name();
      checkState(!Strings.isNullOrEmpty(name), "it has no name");
      factory.settings().forEach(Objects::requireNonNull);
      return Optional.of(name);
    } catch (RuntimeException | LinkageError e) {
      broken.add(factory.getClass().getName() + " cannot describe itself: " + e);
      return Optional.empty();
    }
  }

  /** A linkage error names the class that is missing, not the plug-in that needs it. */
  private static List<String> unlinkableClasses(ClassLoader loader) {
    List<String> unlinkable = new ArrayList<>();
    for (String className : listedClasses(loader)) {
      linkageError(className, loader)
          .ifPresent(e -> unlinkable.add(className + " cannot be loaded: " + e));
    }
    return unlinkable;
  }

  private static Optional<LinkageError> linkageError(String className, ClassLoader loader) {
    try {
      var unused = Class.forName(className, false, loader).getConstructors();
      return Optional.empty();
    } catch (ClassNotFoundException reportedByServiceLoader) {
      return Optional.empty();
    } catch (LinkageError e) {
      return Optional.of(e);
    }
  }

  private static List<String> listedClasses(ClassLoader loader) {
    List<String> classNames = new ArrayList<>();
    try {
      for (URL file : Collections.list(loader.getResources(SERVICE_FILE))) {
        try (InputStream in = file.openStream()) {
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .map(line -> line.replaceFirst("#.*", "").strip())
              .forEach(classNames::add);
        }
      }
    } catch (IOException reportedByServiceLoader) {
      return classNames;
    }
    return classNames;
  }
}
