package io.nodekeel.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.nodekeel.testkit.controlplane.Component;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the tutorial's commands, and looks for the output that it shows. */
@RequiresControlPlane({Component.SCHEDULER, Component.CONTROLLER_MANAGER})
class FollowTutorialTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```console\n(.*?)```");
  private static final Pattern STEP = Pattern.compile("(?m)^\\$ (.*)\n((?:(?!\\$ ).*\n)*)");

  /** {@code shown} may leave lines out, and has {@code ...} for what varies. */
  private record Step(String command, String shown) {
    Pattern expected() {
      return Pattern.compile(
          shown
              .lines()
              .filter(line -> !line.isBlank())
              .map(
                  line ->
                      Splitter.on("...")
                          .splitToStream(squeezed(line))
                          .map(Pattern::quote)
                          .collect(joining(".*", "^", "$")))
              .collect(joining("(?s:.*)")),
          Pattern.MULTILINE);
    }
  }

  @Test
  void aGangScalesUpAndDown(@TempDir Path folder) throws Exception {
    Command.tool("kubectl");
    List<Step> steps =
        BLOCK
            .matcher(Files.readString(LiveCluster.ROOT.resolve("docs/tutorial.md")))
            .results()
            .flatMap(block -> STEP.matcher(block.group(1)).results())
            .map(step -> new Step(step.group(1), step.group(2)))
            .toList();
    assertThat(steps).hasSizeGreaterThan(8);
    Path log = folder.resolve("log");
    Process cluster =
        Command.builder("bash", "-c", "exec " + steps.get(0).command())
            .redirectOutput(log.toFile())
            .start();
    try {
      LiveCluster.eventually()
          .failFast(() -> assertThat(cluster.isAlive()).as(Files.readString(log)).isTrue())
          .untilAsserted(
              () ->
                  assertThat(squeezed(Files.readString(log)))
                      .containsPattern(steps.get(0).expected()));
      String setUp = steps.get(1).command();
      for (Step step : steps.subList(2, steps.size())) {
        // A reader repeats a command until the cluster has caught up.
        LiveCluster.eventually()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofSeconds(1))
            .untilAsserted(
                () ->
                    assertThat(
                            squeezed(
                                Command.run("bash", "-c", setUp + " && " + step.command())
                                    .succeeded()))
                        .as(step.command())
                        .containsPattern(step.expected()));
      }
      List<ProcessHandle> children = cluster.descendants().toList();
      cluster.destroy();
      cluster.waitFor();
      LiveCluster.eventually()
          .untilAsserted(() -> assertThat(children).hasSize(5).noneMatch(ProcessHandle::isAlive));
      assertThat(LiveCluster.ROOT.resolve(".cache/local-cluster/kubeconfig")).doesNotExist();
    } finally {
      cluster.destroy();
    }
  }

  /** The widths of columns vary with what they hold. */
  private static String squeezed(String text) {
    return text.lines()
        .map(line -> CharMatcher.whitespace().trimAndCollapseFrom(line, ' '))
        .collect(joining("\n"));
  }
}
