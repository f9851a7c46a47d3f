package io.nodekeel.cli.machinepools;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.Probe;
import io.nodekeel.cli.Run;
import io.nodekeel.gcp.emulator.ComputeEmulator;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The Deployment's container as a process on loopback, with its arguments, variables and account.
 */
final class Replica implements AutoCloseable {
  private final HttpClient http = HttpClient.newHttpClient();
  private final Container container = Installation.pod().getContainers().get(0);
  private final Path log;
  private final Process process;

  /** {@code folder} stands for the mounted Secret. */
  Replica(Path folder, ComputeEmulator compute) throws IOException {
    log = Files.createTempFile(folder, "replica", ".log");
    ProcessBuilder builder = Run.ownJvm(log, container.getArgs().toArray());
    Map<String, String> variables = builder.environment();
    variables.clear();
    String mount = container.getVolumeMounts().get(0).getMountPath();
    container
        .getEnv()
        .forEach(
            variable ->
                variables.put(
                    variable.getName(),
                    variable
                        .getValue()
                        .replace(mount, folder.toString())
                        .replaceFirst("^0.0.0.0:\\d+", "127.0.0.1:0")));
    variables.putAll(
        Map.of(
            "KUBECONFIG",
            Files.writeString(
                    Files.createTempFile(folder, "kube", ".yaml"), Installation.kubeconfig())
                .toString(),
            "NODEKEEL_KUBERNETES_LEASE_DURATION",
            "6s",
            "NODEKEEL_MACHINE_POOLS_ENDPOINT",
            compute.endpoint(),
            "NODEKEEL_MACHINE_POOLS_RESOURCE_MANAGER_ENDPOINT",
            compute.endpoint(),
            "NODEKEEL_MACHINE_POOLS_ACCESS_TOKEN",
            ComputeEmulator.TOKEN,
            "NODEKEEL_MACHINE_POOLS_POLL_PAUSE",
            "0s",
            "NODEKEEL_MACHINE_POOLS_BUSY_INTERVAL",
            "200ms"));
    process = builder.start();
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  int webhookPort() throws IOException {
    return portOf("the webhook");
  }

  /** The status code, a space and the body. */
  String readiness() throws Exception {
    return probe(container.getReadinessProbe());
  }

  String liveness() throws Exception {
    return probe(container.getLivenessProbe());
  }

  /** Sends SIGTERM, and returns the exit status. */
  int stop() throws InterruptedException {
    process.destroy();
    return process.waitFor();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private String probe(Probe probe) throws Exception {
    URI uri = URI.create("http://127.0.0.1:" + portOf("probes") + probe.getHttpGet().getPath());
    HttpResponse<String> response =
        http.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    return response.statusCode() + " " + response.body().strip();
  }

  private int portOf(String what) throws IOException {
    Matcher address = Pattern.compile("Serving " + what + " on 127.0.0.1:(\\d+)\\R").matcher(log());
    assertThat(address.find()).as("an address in %s", log()).isTrue();
    return Integer.parseInt(address.group(1));
  }
}
