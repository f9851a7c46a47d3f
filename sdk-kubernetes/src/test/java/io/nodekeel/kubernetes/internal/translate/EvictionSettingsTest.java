package io.nodekeel.kubernetes.internal.translate;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.ownedBy;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Pod.Mobility;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.ClusterDump;
import io.nodekeel.kubernetes.fixtures.Scene;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings that let whole kinds of pod be evicted. */
class EvictionSettingsTest {
  private static final String LOCAL = "kubernetes.evict-local-storage";
  private static final String SYSTEM = "kubernetes.evict-system-pods";
  private static final String CONTROLLERS = "kubernetes.evict-controllers";
  private static final String SCRATCH = "spec: {volumes: [{name: scratch, emptyDir: {}}]}";
  private static final String IN_SYSTEM = "metadata: {namespace: kube-system}";
  private static final ImmutableMap<String, String> ALL =
      ImmutableMap.of(LOCAL, "true", SYSTEM, "true", CONTROLLERS, "all");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      kubernetes.evict-local-storage | true          | spec: {volumes: [{name: scratch, emptyDir: {}}]}
      kubernetes.evict-local-storage | true          | spec: {volumes: [{name: logs, hostPath: {path: /var/log}}]}
      kubernetes.evict-system-pods   | true          | metadata: {namespace: kube-system}
      kubernetes.evict-controllers   | all           | metadata: {ownerReferences: [{kind: RayCluster, controller: true}]}
      kubernetes.evict-controllers   | CloneSet, job | metadata: {ownerReferences: [{kind: Job, controller: true}]}
      """)
  void theSettingThatTheReasonNamesReleasesThePodAndNoOtherDoes(
      String key, String value, String piece) {
    assertThat(running(Map.of(), piece).protection().orElseThrow()).contains(key);
    assertThat(running(Map.of(key, value), piece).mobility()).isEqualTo(Mobility.MOVABLE);
    assertThat(running(Maps.filterKeys(ALL, other -> !other.equals(key)), piece).mobility())
        .isEqualTo(Mobility.PROTECTED);
  }

  @Test
  void aControllerThatIsNotListedKeepsItsPods() {
    assertThat(running(Map.of(CONTROLLERS, "CloneSet"), ownedBy("Job")).protection().orElseThrow())
        .contains("add Job to " + CONTROLLERS);
  }

  @Test
  void theReasonNamesEverySettingThatIsStillNeeded() {
    assertThat(running(Map.of(SYSTEM, "true"), ownedBy("Job"), SCRATCH, IN_SYSTEM).protection())
        .contains(
            "its Job could lose its progress and its volume scratch is on the node's disk (to allow it, annotate it cluster-autoscaler.kubernetes.io/safe-to-evict=true, or add Job to kubernetes.evict-controllers and set kubernetes.evict-local-storage to true)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metadata: {ownerReferences: []}",
        "spec: {tolerations: [{operator: Exists}]}",
        "metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}}",
        "metadata: {annotations: {karpenter.sh/do-not-disrupt: 'true'}}"
      })
  void noSettingReleasesOrIsSuggestedFor(String piece) {
    assertThat(running(ALL, piece).mobility()).isEqualTo(Mobility.PROTECTED);
    assertThat(running(Map.of(), piece, SCRATCH).protection().orElseThrow())
        .doesNotContain("kubernetes.evict-");
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "False", "batch/v1/Job", "Job CloneSet"})
  void aValueThatIsNoListOfKindsIsRefused(String value) {
    assertThatThrownBy(() -> running(Map.of(CONTROLLERS, value)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(CONTROLLERS, "[CloneSet, Job]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        SCRATCH,
        IN_SYSTEM,
        "metadata: {ownerReferences: []}",
        "metadata: {ownerReferences: [{kind: Job, controller: true}]}",
        "metadata: {ownerReferences: [], annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}}",
        "metadata: {annotations: {karpenter.sh/do-not-disrupt: 1h}}"
      })
  void aPendingPodHasTheMobilityThatItWillHave(String piece) {
    for (Map<String, String> settings : List.<Map<String, String>>of(Map.of(), ALL)) {
      Pod pending = new Scene(Settings.of(settings)).put(pod("p", UNSCHEDULABLE, piece)).pod("p");

      assertThat(pending.protection()).isEqualTo(running(settings, piece).protection());
    }
  }

  @Test
  void aDumpIsReadUnderThemToo() {
    Function<Map<String, String>, Mobility> inDump =
        settings -> {
          ClusterDump.Builder dump = ClusterDump.builder(Settings.of(settings), Clock.systemUTC());
          Stream.of(node("host"), pod("p", on("host"), ownedBy("Job"), SCRATCH, IN_SYSTEM))
              .forEach(
                  object ->
                      dump.add(new KubernetesSerialization().convertValue(object, Map.class)));
          return dump.build().observe().orElseThrow().nodes().get(0).pods().get(0).mobility();
        };

    assertThat(inDump.apply(Map.of())).isEqualTo(Mobility.PROTECTED);
    assertThat(inDump.apply(ALL)).isEqualTo(Mobility.MOVABLE);
  }

  private static Pod running(Map<String, String> settings, String... pieces) {
    return new Scene(Settings.of(settings))
        .put(node("host"), with(pod("p", on("host")), pieces))
        .pod("p");
  }
}
