package io.nodekeel.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.SharedCluster;
import io.nodekeel.kubernetes.internal.store.ConfigMaps;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Reports that are missing, old or odd. The end-to-end tests read a running autoscaler's. */
@RequiresControlPlane
class StatusCommandTest {
  private static final String NAME = "status-test";

  @AfterEach
  void clear() {
    SharedCluster.CLIENT
        .configMaps()
        .inAnyNamespace()
        .withField("metadata.name", NAME + "-status")
        .delete();
  }

  @Test
  void showsProblemsAndBlockedGroupsWithoutControlCharacters() throws IOException {
    report(
        "default",
        Instant.now(),
        """
        problems: ["Group b cannot be read\\e[2J"]
        groups: {a: {size: 2, pricePerHour: 1.5, cannotGrow: It rests.}, b: {unread: Denied.}}
        """);
    assertThat(status().succeeded())
        .containsPattern("a +2 .* 3.00")
        .containsSubsequence(
            "Groups that cannot grow",
            "a: It rests.",
            "b: Denied.",
            "Problems",
            "cannot be read\\u001b[2J")
        .doesNotContain("No problems");
    assertThat(status("--output=json").json().at("/groups/a/size").asInt()).isEqualTo(2);
  }

  @Test
  void anOldReportIsShownAndFails() {
    report("default", Instant.now().minus(Duration.ofHours(3)), "groups: {a: {size: 2}}");
    Run run = status();
    assertThat(run.out()).contains("reported 3.0 h ago").doesNotContain("Cost:");
    assertThat(run.err()).contains("may not be running");
    assertThat(run.status()).isOne();
  }

  @Test
  void saysSoIfThereIsNoReportOrItIsMalformed() {
    assertThat(status().err())
        .contains("there is no ConfigMap status-test-status", "a dry run writes none");
    report("default", Instant.now(), "waitingPods: {other: {since: yesterday}}");
    Run run = status();
    assertThat(run.err()).contains("malformed");
    assertThat(run.status()).isOne();
  }

  @Test
  void severalAutoscalersNeedANamespace() {
    report("default", Instant.now(), "");
    report("kube-public", Instant.now(), "");
    Run run = status();
    assertThat(run.err()).contains("--namespace with one of default, kube-public");
    assertThat(run.status()).isEqualTo(2);
    assertThat(status("-n", "kube-public").succeeded())
        .startsWith("Autoscaler kube-public/status-test");
    assertThat(status("-n", "a,b").err()).contains("--namespace", "lower-case letters");
  }

  private static void report(String namespace, Instant time, String rest) {
    SharedCluster.CLIENT
        .resource(
            ConfigMaps.named(namespace, NAME + "-status")
                .addToData("status", "formatVersion: 1\ntime: '" + time + "'\n" + rest)
                .build())
        .create();
  }

  private static Run status(Object... options) {
    return Run.of(
        ObjectArrays.concat(
            new Object[] {
              "status", "--name", NAME, "--kubeconfig", SharedCluster.PLANE.kubeconfigFile()
            },
            options,
            Object.class));
  }
}
