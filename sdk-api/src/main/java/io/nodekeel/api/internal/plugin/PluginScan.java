package io.nodekeel.api.internal.plugin;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.ArrayList;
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

/** One walk through a class loader's service files, which notes broken plug-ins and carries on. */
final class PluginScan<F> {

  /** The loader steps past a bad entry, but fails for ever if it cannot list the service files. */
  private static final int MAX_REPEATED_FAILURES = 100;

  private final PluginCatalog.Kind<F> kind;
  private final Map<String, List<F>> byName = new TreeMap<>();
  private final Set<String> problems = new LinkedHashSet<>();

  PluginScan(PluginCatalog.Kind<F> kind, ClassLoader loader) {
    this.kind = kind;
    Iterator<F> found = ServiceLoader.load(kind.type(), loader).iterator();
    int repeats = 0;
    while (repeats < MAX_REPEATED_FAILURES) {
      try {
        if (!found.hasNext()) {
          return;
        }
        add(found.next());
      } catch (ServiceConfigurationError | RuntimeException | LinkageError e) {
        if (!problems.addAll(explain(e, loader))) {
          repeats++;
        }
      }
    }
  }

  Map<String, List<F>> factoriesByName() {
    return byName;
  }

  Set<String> problems() {
    return problems;
  }

  /** Adds a factory, unless asking for its name or settings fails. */
  private void add(F factory) {
    try {
      String name = kind.name().apply(factory);
      checkState(!Strings.isNullOrEmpty(name), "it has no name");
      kind.settings().apply(factory).forEach(Objects::requireNonNull);
      byName.computeIfAbsent(name, key -> new ArrayList<>()).add(factory);
    } catch (RuntimeException | LinkageError e) {
      problems.add(factory.getClass().getName() + " cannot describe itself: " + e);
    }
  }

  private List<String> explain(Throwable failure, ClassLoader loader) {
    if (failure instanceof LinkageError) {
      List<String> unlinkable = unlinkableClasses(loader);
      return unlinkable.isEmpty()
          ? List.of("a " + kind.noun() + " cannot be loaded: " + failure)
          : unlinkable;
    }
    String cause = failure.getCause() == null ? "" : ": " + Throwables.getRootCause(failure);
    return List.of(failure.getMessage() + cause);
  }

  /** A linkage error names the class that is missing, not the plug-in that needs it. */
  private List<String> unlinkableClasses(ClassLoader loader) {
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

  private List<String> listedClasses(ClassLoader loader) {
    List<String> classNames = new ArrayList<>();
    try {
      for (URL file :
          Collections.list(loader.getResources("META-INF/services/" + kind.type().getName()))) {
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
