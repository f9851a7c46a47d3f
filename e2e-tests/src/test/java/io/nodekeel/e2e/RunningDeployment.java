package io.nodekeel.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Real processes under the shipped RBAC, on a real control plane, with the simulated cloud. A
 * subclass's tests share one and run in order.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class RunningDeployment {
  LiveCluster cluster;
  Path config;
  Replica first;
  Replica second;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    cluster = new LiveCluster("rbac.yaml", "rbac-simulated.yaml");
    Files.writeString(
        folder.resolve("groups.csv"),
        """
        name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s
        cpu,16000,65536,0,,110,0,10,1,0
        gpu,32000,262144,4,L4,110,0,10,4,1
        """);
    config =
        Files.writeString(
            folder.resolve("nodekeel.yaml"),
            """
            provider: {name: simulated, groups-file: groups.csv}
            kubernetes: {namespace: nodekeel, lease-duration: 6s}
            cloud: {busy-refresh-interval: 1s}
            # As headroom, a node would wait fifteen times as long before its drain.
            scale-down: {settle-time: 1s, headroom: false}
            group-defaults: {unneeded-time: 2s}
            value: {eviction: 0}
            """);
    first = new Replica(config, cluster.kubeconfigOf("nodekeel"));
    first.awaitReady("leading");
  }

  @AfterAll
  void stop() {
    Stream.of(first, second).filter(Objects::nonNull).forEach(Replica::close);
    cluster.close();
  }
}
