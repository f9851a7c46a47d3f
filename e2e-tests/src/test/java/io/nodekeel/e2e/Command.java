package io.nodekeel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;

/** A program that has run to its end in the repository's root. */
record Command(int status, String output) {
  /**
   * The path of a tool of {@code bin/find-tool}. Without it the test is skipped, or fails in CI.
   */
  static String tool(String name) throws IOException, InterruptedException {
    Command search = run("bin/find-tool", name);
    assumeTrue(search.status() == 0 || "true".equals(System.getenv("CI")), search.output());
    return Iterables.getLast(search.succeeded().lines().toList());
  }

  static Command helm(Object... arguments) throws IOException, InterruptedException {
    return run(Lists.asList(tool("helm"), arguments).toArray());
  }

  static Command run(Object... command) throws IOException, InterruptedException {
    Process process = builder(command).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Command(process.waitFor(), output);
  }

  /** It inherits none of this machine's clusters or settings. */
  static ProcessBuilder builder(Object... command) {
    ProcessBuilder builder =
        new ProcessBuilder(Stream.of(command).map(String::valueOf).toList())
            .directory(LiveCluster.ROOT.toFile())
            .redirectErrorStream(true);
    Map<String, String> variables = builder.environment();
    variables.keySet().removeIf(name -> name.matches("(KUBERNETES|NODEKEEL|HELM)_.*"));
    variables.put("KUBECONFIG", "/dev/null");
    variables.put("NODEKEEL_HTTP_ADDRESS", "127.0.0.1:0");
    variables.put("JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    return builder;
  }

  String succeeded() {
    assertThat(status).as(output).isZero();
    return output;
  }
}
