package io.nodekeel.testkit.controlplane;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the executables: first in {@code KUBEBUILDER_ASSETS}, then on {@code PATH}. */
final class Binaries {
  private static final Pattern SEPARATOR = Pattern.compile(Pattern.quote(File.pathSeparator));

  private final List<Path> directories;

  Binaries(Map<String, String> environment) {
    directories =
        Stream.of("KUBEBUILDER_ASSETS", "PATH")
            .flatMap(variable -> SEPARATOR.splitAsStream(environment.getOrDefault(variable, "")))
            .filter(directory -> !directory.isEmpty())
            .map(directory -> Path.of(directory).toAbsolutePath())
            .toList();
  }

  Path require(Component component) {
    return find(component).orElseThrow(() -> new ControlPlaneException(advice(component.binary())));
  }

  /** Says which of the components are missing and how to get them; empty if none is. */
  Optional<String> describeMissing(Collection<Component> components) {
    String missing =
        components.stream()
            .filter(component -> find(component).isEmpty())
            .map(Component::binary)
            .collect(joining(", "));
    return missing.isEmpty() ? Optional.empty() : Optional.of(advice(missing));
  }

  private Optional<Path> find(Component component) {
    return directories.stream()
        .map(directory -> directory.resolve(component.binary()))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  private static String advice(String missing) {
    return missing
        + " not found in KUBEBUILDER_ASSETS or on PATH"
        + " (conda-forge has them as the packages kubernetes-server and etcd)";
  }
}
