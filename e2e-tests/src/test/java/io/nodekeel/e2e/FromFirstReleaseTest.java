package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.engine.Brake;
import io.nodekeel.kubernetes.KubernetesAutoscaler;
import io.nodekeel.testkit.controlplane.ControlPlane;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Follows the page on upgrading. The samples are the roles of release 0.1.0, and what it left on an
 * API server when it was stopped a moment after {@link #STOPPED}. Never edit them.
 */
@RequiresControlPlane
class FromFirstReleaseTest {
  private static final Instant STOPPED = Instant.parse("2030-01-01T00:00:00Z");

  private final Group workers = new Group("workers", 0, "busy", "idle");
  private final Group soldOut = new Group("sold-out", 1);
  private final Group slow = new Group("slow", 2);
  private volatile Instant now = STOPPED.plus(Duration.ofMinutes(4));

  @Test
  void carriesOnUnderTheOldRolesAndIsWholeUnderTheNew() throws Exception {
    InstantSource time = () -> now;
    try (LiveCluster cluster = new LiveCluster(ControlPlane.builder())) {
      cluster.apply(sample("rbac.yaml"));
      cluster.apply(sample("deployment.yaml"));
      cluster
          .admin
          .resourceList(sample("cluster.yaml"))
          .items()
          .forEach(object -> cluster.admin.resource(object).create());
      try (KubernetesClient client = LiveCluster.clientOf(cluster.kubeconfigOf("nodekeel"));
          KubernetesAutoscaler autoscaler =
              KubernetesAutoscaler.builder(client)
                  .settings(
                      Settings.of(
                          Map.of(
                              "kubernetes.namespace",
                              "nodekeel",
                              "scale-down.settle-time",
                              "0s",
                              "cloud.stale-after",
                              "1h")))
                  .clock(time.withZone(ZoneOffset.UTC))
                  .engine(engine -> engine.provider(() -> List.of(workers, soldOut, slow)))
                  .start()) {
        LiveCluster.eventually()
            .until(() -> autoscaler.health().isReady() && !slow.resizes.isEmpty());
        assertThat(slow.resizes)
            .singleElement()
            .satisfies(
                repeated ->
                    assertThat(sample("cluster.yaml")).contains("resize " + repeated.key()));
        assertThat(soldOut.resizes).as("the backoff holds").isEmpty();
        String manual = Files.readString(LiveCluster.ROOT.resolve("docs/upgrading.md"));
        assertThat(autoscaler.health().problems())
            .isNotEmpty()
            .allSatisfy(
                problem ->
                    assertThat(manual)
                        .contains(
                            "`"
                                + problem.replaceFirst(
                                    ".*the permission to list and watch (\\w+) .*", "$1")
                                + "`"));
        assertThat(workers.machines).containsExactly("busy", "idle");

        // The idle node's ten minutes count from before the stop. From the start, they would end at
        // 14.
        Iterator<Instant> seconds =
            Stream.iterate(STOPPED.plus(Duration.ofMinutes(11)), second -> second.plusSeconds(1))
                .limit(170)
                .iterator();
        LiveCluster.eventually()
            .untilAsserted(
                () -> {
                  now = seconds.next();
                  autoscaler.brake(Brake.RELEASED);
                  assertThat(workers.machines).containsExactly("busy");
                });

        Command.helm(
                "upgrade",
                "--install",
                "nodekeel",
                ChartTest.CHART,
                "--namespace",
                "nodekeel",
                "--take-ownership",
                "--force-conflicts",
                "--set",
                "existingConfigMap=nodekeel-config",
                "--kubeconfig",
                cluster.plane.kubeconfigFile())
            .succeeded();
        // The clock's jump may have timed out a write, which is retried only as time passes.
        LiveCluster.eventually()
            .untilAsserted(
                () -> {
                  now = seconds.hasNext() ? seconds.next() : now;
                  autoscaler.brake(Brake.RELEASED);
                  assertThat(autoscaler.health().problems()).isEmpty();
                });
        assertThat(slow.resizes).hasSize(1);
      }
    }
  }

  private static String sample(String name) throws IOException {
    return Files.readString(
        LiveCluster.ROOT
            .resolve("e2e-tests/src/test/resources/stored-state/release-0.1.0")
            .resolve(name));
  }

  private static final class Group implements NodeGroup {
    final List<Resize> resizes = new CopyOnWriteArrayList<>();
    final List<String> machines;
    private final String id;
    private final int minSize;
    private volatile int ordered;

    Group(String id, int minSize, String... machines) {
      this.id = id;
      this.minSize = minSize;
      this.machines = new CopyOnWriteArrayList<>(machines);
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public GroupState refresh() {
      return GroupState.builder(minSize, 10)
          .targetSize(machines.size() + ordered)
          .instances(
              Lists.transform(
                  machines, name -> Instance.of("test://" + name, Instance.State.RUNNING)))
          .template(NodeShape.builder(Resources.ofMib(4000, 16384)).build())
          .build();
    }

    @Override
    public void grow(Resize request) {
      resizes.add(request);
      ordered = request.to() - machines.size();
    }

    @Override
    public void withdraw(Resize request) {
      ordered = request.to() - machines.size();
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) {
      machines.removeIf(name -> request.providerIds().contains("test://" + name));
      return Map.of();
    }
  }
}
