package io.nodekeel.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A real Volcano scheduler and controller manager, in their default configuration and without the
 * admission webhooks. Neither opens a port.
 */
final class Volcano implements AutoCloseable {
  private final List<Process> processes = new ArrayList<>();
  private final LiveCluster cluster;
  private final Path binaries;
  private final Path folder;

  Volcano(LiveCluster cluster, Path binaries, Path folder) {
    this.cluster = cluster;
    this.binaries = binaries;
    this.folder = folder;
  }

  void start(Path crds) throws IOException {
    try (Stream<Path> files = Files.list(crds)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".yaml")).toList()) {
        cluster.admin.resource(Files.readString(file)).create();
      }
    }
    LiveCluster.eventually()
        .until(
            () ->
                cluster
                    .admin
                    .apiextensions()
                    .v1()
                    .customResourceDefinitions()
                    .list()
                    .getItems()
                    .stream()
                    .allMatch(
                        crd ->
                            crd.getStatus().getConditions().stream()
                                .anyMatch(
                                    each ->
                                        each.getType().equals("Established")
                                            && each.getStatus().equals("True"))));
    run("scheduler", "--cache-dumper=false", "--feature-gates=SchedulingGatesQueueAdmission=true");
    run("controller-manager", "--controllers=+job-controller,+pg-controller,+queue-controller");
    LiveCluster.eventually()
        .failFast(() -> assertThat(processes).as(logs()).allMatch(Process::isAlive))
        .untilAsserted(
            () ->
                assertThat(
                        cluster
                            .admin
                            .genericKubernetesResources("scheduling.volcano.sh/v1beta1", "Queue")
                            .withName("default")
                            .require()
                            .<String>get("status", "state"))
                    .isEqualTo("Open"));
  }

  private void run(String name, String... flags) throws IOException {
    List<String> command =
        Lists.newArrayList(
            binaries.resolve(name).toString(),
            "--kubeconfig=" + cluster.plane.kubeconfigFile(),
            "--leader-elect=false",
            "--enable-healthz=false",
            "--enable-metrics=false");
    command.addAll(List.of(flags));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(
                ProcessBuilder.Redirect.appendTo(folder.resolve("volcano.log").toFile()));
    builder.environment().clear();
    builder.environment().put("DEBUG_SOCKET_DIR", folder.toString());
    processes.add(builder.start());
  }

  private String logs() throws IOException {
    return Files.readString(folder.resolve("volcano.log"));
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
