package io.nodekeel.gcp.machinepool;

import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Pools for tests. */
final class Manifests {
  static final KubernetesSerialization JSON = new KubernetesSerialization();

  private Manifests() {}

  /** An opted-in pool with these members of a YAML flow map as its spec. */
  static String pool(String name, String spec) {
    return """
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: GCPMachinePool
        metadata: {name: %s, namespace: default, labels: {nodekeel.io/managed: 'true'}}
        spec: {%s}
        """
        .formatted(name, spec);
  }

  static Map<?, ?> parsed(String spec) {
    return JSON.unmarshal(pool("gpu", spec), Map.class);
  }

  static GcpMachinePool typed(String spec) {
    return JSON.unmarshal(pool("gpu", spec), GcpMachinePool.class);
  }

  /**
   * One of upstream's CRDs, which are not part of this repository. Without it the test is skipped,
   * or fails in CI.
   */
  static CustomResourceDefinition upstreamCrd(String name) throws IOException {
    Path file =
        Path.of(System.getProperty("nodekeel.shared", "shared"), "data", "capg", name + ".yaml");
    if (!Files.exists(file)) {
      assertNotEquals("true", System.getenv("CI"), file + " is required in CI");
      System.err.println("*** SKIPPED a test against Cluster API's CRDs: " + file + " is absent");
    }
    assumeTrue(Files.exists(file), file + " is absent");
    return JSON.unmarshal(Files.readString(file), CustomResourceDefinition.class);
  }
}
