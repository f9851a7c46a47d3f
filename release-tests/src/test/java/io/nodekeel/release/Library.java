package io.nodekeel.release;

import com.google.common.collect.ImmutableList;
import java.nio.file.Path;

/** A published module, with the names that hosts rely on. */
record Library(String folder, String artifactId, String moduleName) {
  static final Path ROOT = Path.of(System.getProperty("nodekeel.root"));

  static final ImmutableList<Library> ALL =
      ImmutableList.of(
          of("sdk-api", "api"),
          of("sdk-engine", "engine"),
          of("sdk-simulator", "simulator"),
          of("sdk-testkit", "testkit"),
          of("sdk-kubernetes", "kubernetes"),
          of("scheduling-model", "scheduling"),
          of("provider-nebius", "nebius"),
          new Library("provider-gcp/compute", "nodekeel-provider-gcp", "io.nodekeel.gcp"),
          of("provider-gcp/machinepool", "gcp.machinepool"),
          of("bridge-externalgrpc", "externalgrpc"));

  private static Library of(String folder, String rootPackage) {
    return new Library(
        folder, "nodekeel-" + folder.replace('/', '-'), "io.nodekeel." + rootPackage);
  }

  Path resolve(String path) {
    return ROOT.resolve(folder).resolve(path);
  }

  @Override
  public String toString() {
    return artifactId;
  }
}
