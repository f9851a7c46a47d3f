package io.nodekeel.cli.record;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.Run;
import io.nodekeel.kubernetes.internal.autoscaling.AutoscalingKinds;
import io.nodekeel.kubernetes.internal.kai.KaiKinds;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import io.nodekeel.testkit.contract.ManualClock;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is written of a pod's life, with the clock and the order of the news in our hands. */
class WorkloadRecorderTest {
  private static final KubernetesSerialization YAML = new KubernetesSerialization();
  private static final String ONE_GPU =
      "containers: [{name: m, resources: {limits: {nvidia.com/gpu: 1}}}]";
  private static final String BY_KAI = "schedulerName: kai-scheduler, ";

  @TempDir Path path;
  private final ManualClock clock = new ManualClock(Instant.parse("2025-01-06T00:00:00Z"));
  private final Instant start = clock.instant();
  private final ObjectParser parser = new ObjectParser(Settings.EMPTY);
  private final ClusterView view = new ClusterView(parser, ViewMode.REPORT, clock);
  private RecordFolder folder;
  private WorkloadRecorder recorder;
  private int uids;

  @BeforeEach
  void startRecording() throws IOException {
    folder = new RecordFolder(path);
    recorder =
        new WorkloadRecorder(clock, parser, view, new RecordedFleet(List.of(), "pool"), folder);
    put(
        Kinds.NODE,
        """
        metadata:
          name: n
          labels: {nvidia.com/gpu.product: A100, nvidia.com/gpu.memory: "40000", disk: ssd, noise: x, topology.kubernetes.io/zone: a}
        spec: {taints: [{key: gpu, effect: PreferNoSchedule}, {key: node.kubernetes.io/disk-pressure, effect: NoSchedule}]}
        status:
          allocatable: {cpu: "16", memory: 64Gi, pods: "110", nvidia.com/gpu: "4"}
          conditions: [{type: Ready, status: "True"}]
        """);
  }

  @AfterEach
  void close() throws IOException {
    folder.close();
  }

  @Test
  void timesAreThePodsOwnHoweverLateTheyAreHeardOf() throws IOException {
    clock.advance(Duration.ofHours(1));
    update(finished(pod("late", 100, 160, "", ONE_GPU), 1160));
    update(finished(pod("history", -900, -800, "", ONE_GPU), -700));
    update(pod("old", -900, -800, "", ONE_GPU));

    String notes = String.join("\n", recorder.finish());

    assertThat(jobs("name", "submit_s", "duration_s"))
        .containsExactly("ml/late@0 100 1000", "ml/old@2 0 3600");
    assertThat(notes)
        .containsPattern("running at the start.*: 1, such as ml/old")
        .containsPattern("running at the end.*: 1,");
  }

  @Test
  void aGatedPodIsSubmittedOnceItsGatesGoAndOneThatNeverRanIsLeftOut() throws IOException {
    Pod bound = pod("gated", 0, 700, "", ONE_GPU);
    Pod unbound =
        new PodBuilder(bound)
            .editSpec()
            .withNodeName(null)
            .endSpec()
            .withNewStatus()
            .endStatus()
            .build();
    update(unbound.edit().editSpec().addNewSchedulingGate("later").endSpec().build());
    update(unbound.edit().editMetadata().withName("stuck").withUid("s").endMetadata().build());
    clock.advance(Duration.ofMinutes(10));
    update(unbound);
    clock.advance(Duration.ofSeconds(400));
    update(bound);

    assertThat(recorder.finish())
        .anyMatch(note -> note.matches(".*never got a node.*: 1, such as ml/stuck."));
    assertThat(jobs("submit_s", "duration_s")).containsExactly("600 300");
  }

  @Test
  void theConsumersOfARequestAreOneJobThatHasWaitedSinceTheRequest() throws IOException {
    clock.advance(Duration.ofMinutes(10));
    put(
        AutoscalingKinds.PROVISIONING_REQUEST,
        """
        metadata: {name: r, namespace: ml, creationTimestamp: "%s"}
        spec:
          provisioningClassName: best-effort-atomic-scale-up.autoscaling.x-k8s.io
          podSets: [{podTemplateRef: {name: t}, count: 2}]
        """
            .formatted(start.plusSeconds(100)));
    String consumes = "autoscaling.x-k8s.io/consume-provisioning-request: r";
    List<Pod> pods =
        List.of(pod("a", 400, 400, consumes, ONE_GPU), pod("b", 400, 400, consumes, ONE_GPU));
    pods.forEach(pod -> view.put(Kinds.POD, parser.parse(Kinds.POD, pod)));
    pods.forEach(this::update);

    assertThat(recorder.finish())
        .anyMatch(note -> note.contains("such as provisioningrequest/ml/r"));
    assertThat(jobs("name", "replicas", "submit_s", "duration_s"))
        .containsExactly("ml/r@0 2 100 200");
  }

  @Test
  void aGangIsOneJobForEachKindOfPodAndARestartIsAnother() throws IOException {
    clock.advance(Duration.ofHours(1));
    String member = "pod-group-name: train";
    update(finished(pod("w-0", 10, 50, member, BY_KAI + ONE_GPU), 150));
    recorder.save();
    // Its PodGroup and the rest of it are heard of only now.
    put(
        KaiKinds.POD_GROUP,
        "metadata: {name: train, namespace: ml}\nspec: {minMember: 3, queue: research}");
    update(finished(pod("w-1", 12, 51, member, BY_KAI + ONE_GPU), 171));
    update(finished(pod("launcher", 12, 50, member, BY_KAI + "containers: [{name: m}]"), 180));
    update(finished(pod("w-0", 80, 90, member, BY_KAI + ONE_GPU), 100));

    assertThat(recorder.finish()).anyMatch(note -> note.contains("whose pods differ"));
    assertThat(jobs("name", "queue", "submit_s", "duration_s", "replicas", "movable"))
        .containsExactly(
            "ml/train@0 research 12 110 2 false",
            "ml/launcher@2 research 12 130 1 false",
            "ml/w-0@3 research 80 10 1 false");
  }

  @Test
  void gangsOfOneNameFromDifferentSourcesAreJobsOfTheirOwn() throws IOException {
    put(
        parser.kindOf("scheduling.volcano.sh/v1beta1", "Queue").orElseThrow(),
        "metadata: {name: default}");
    put(
        parser.kindOf("scheduling.volcano.sh/v1beta1", "PodGroup").orElseThrow(),
        "metadata: {name: g, namespace: ml}\nspec: {minMember: 2}");
    put(
        parser.kindOf("scheduling.x-k8s.io/v1alpha1", "PodGroup").orElseThrow(),
        "metadata: {name: g, namespace: ml}\nspec: {minMember: 2}");
    for (int i = 0; i < 2; i++) {
      update(
          pod(
              "v" + i,
              0,
              0,
              "scheduling.k8s.io/group-name: g",
              "schedulerName: volcano, " + ONE_GPU));
      update(labelled(pod("c" + i, 0, 0, "", ONE_GPU), "scheduling.x-k8s.io/pod-group"));
      Pod ofJobSet = labelled(pod("j" + i, 0, 0, "", ONE_GPU), "jobset.sigs.k8s.io/jobset-name");
      put(Kinds.POD, YAML.asYaml(ofJobSet));
      update(ofJobSet);
    }

    recorder.finish();

    assertThat(jobs("name", "queue", "replicas"))
        .containsExactly("ml/g@0 volcano:default 2", "ml/g@1  2", "jobset:ml/g@2  2");
    assertThat(Run.on(path, "replay", "--output", "json").json().get("pods").asInt()).isEqualTo(6);
  }

  @Test
  void whatTheFormatLacksIsSimplifiedNamedAndStillReplays() throws IOException {
    String idle = BY_KAI + "containers: [{name: m}]";
    update(pod("by-memory", 0, 0, "gpu-memory: '10000'", idle));
    update(pod("shares", 0, 0, "gpu-fraction: '0.6', gpu-fraction-num-devices: '2'", idle));
    update(
        pod(
            "picky",
            0,
            0,
            "",
            "nodeSelector: {disk: ssd, topology.kubernetes.io/zone: a}, " + ONE_GPU));
    update(
        pod(
            "either",
            0,
            0,
            "",
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: nvidia.com/gpu.product, operator: In, values: [H100, A100]}]}]}}}, "
                + ONE_GPU));

    String notes = String.join("\n", recorder.finish());

    assertThat(jobs("gpus", "gpu_models", "node_selector"))
        .containsExactly("0.25  ", "2  ", "1  disk=ssd", "1 A100|H100 ");
    assertThat(notes)
        .contains("such as ml/by-memory", "such as ml/shares", "such as ml/picky")
        .doesNotContain("either");
    assertThat(path.resolve("groups.csv"))
        .content()
        .contains("4xA100-16c-64g,16000,65536,4,A100,110,0,2,,180,disk=ssd,gpu:PreferNoSchedule,");
    JsonNode replay = Run.on(path, "replay", "--output", "json").json();
    assertThat(replay.get("pods").asInt()).isEqualTo(4);
  }

  @Test
  void groupsAreWrittenLessDaemonSetsAndSaySo() throws IOException {
    put(
        Kinds.DAEMON_SET,
        "metadata: {name: agent, namespace: ml}\nspec: {template: {spec: {tolerations: [{operator: Exists}], containers: [{name: m, resources: {requests: {cpu: 1}}}]}}}");
    put(
        Kinds.NODE,
        "metadata: {name: m, labels: {pool: small}}\nstatus: {allocatable: {cpu: '4', memory: 8Gi, pods: '110'}, conditions: [{type: Ready, status: 'True'}]}");

    recorder.finish();

    assertThat(
            RecordedFiles.rows(path.resolve("groups.csv"), "name", "cpu_milli", "less_daemonsets"))
        .contains("small 3000 true");
  }

  @Test
  void nodesAreWrittenFromTheirRegistrationUntilTheyGo() throws IOException {
    String node =
        "metadata: {name: %s, creationTimestamp: '%s', labels: {pool: '%s'}}\nstatus: {allocatable: {cpu: '4', memory: 8Gi, pods: '110'}, conditions: [{type: Ready, status: '%s'}]}";
    clock.advance(Duration.ofSeconds(100));
    put(Kinds.NODE, node.formatted("m", start.plusSeconds(100), "small", "False"));
    put(Kinds.NODE, node.formatted("stillborn", start.plusSeconds(100), "", "False"));
    clock.advance(Duration.ofSeconds(100));
    put(Kinds.NODE, node.formatted("m", start.plusSeconds(100), "small", "True"));
    clock.advance(Duration.ofMinutes(5));
    put(Kinds.NODE, node.formatted("m", start.plusSeconds(490), "small", "False"));
    update(
        pod("job", 0, 0, "", ONE_GPU)
            .edit()
            .editMetadata()
            .addNewOwnerReference()
            .withKind("Job")
            .withName("etl")
            .withController(true)
            .endOwnerReference()
            .endMetadata()
            .build());
    recorder.save();
    Path nodes = path.resolve("nodes.csv");
    assertThat(RecordedFiles.rows(nodes, "name", "group", "from_s", "until_s"))
        .containsExactly("m small 100 500");

    clock.advance(Duration.ofSeconds(100));
    assertThat(recorder.finish()).anyMatch(note -> note.endsWith("not in the bill: 1."));
    assertThat(RecordedFiles.rows(nodes, "name", "group", "from_s", "until_s"))
        .containsExactlyInAnyOrder("m small 100 500", "m small 500 600", "n 4xA100-16c-64g 0 600");
    assertThat(jobs("namespace", "pod_owner")).containsExactly("ml Job/etl");
    assertThat(Run.on(path, "replay", "--nodes", nodes).succeeded())
        .contains("The recorded nodes have no price");
  }

  @Test
  void endedJobsGoToDiskAndLeaveMemory() throws IOException {
    for (int second = 0; second < 100; second++) {
      Pod pod = pod("web-0", second, second, "", ONE_GPU);
      update(pod);
      clock.advance(Duration.ofSeconds(1));
      Pod done = finished(pod, second + 1);
      update(done);
      update(done);
      recorder.updatePods((tracker, now) -> tracker.delete(done, now));
      recorder.save();
    }

    recorder.updatePods((tracker, now) -> assertThat(tracker.size()).isEqualTo(5));
    assertThat(jobs("name")).hasSize(95).doesNotHaveDuplicates();
  }

  private Pod pod(String name, int created, int bound, String annotations, String spec) {
    return YAML.unmarshal(
        """
        metadata: {name: %s, namespace: ml, uid: "%d", creationTimestamp: "%s", annotations: {%s}}
        spec: {nodeName: n, %s}
        status: {conditions: [{type: PodScheduled, status: "True", lastTransitionTime: "%s"}]}
        """
            .formatted(
                name,
                uids++,
                start.plusSeconds(created),
                annotations,
                spec,
                start.plusSeconds(bound)),
        Pod.class);
  }

  private static Pod labelled(Pod pod, String label) {
    return pod.edit().editMetadata().addToLabels(label, "g").endMetadata().build();
  }

  private Pod finished(Pod pod, int second) {
    return pod.edit()
        .editStatus()
        .withPhase("Succeeded")
        .addNewContainerStatus()
        .withNewState()
        .withNewTerminated()
        .withFinishedAt(start.plusSeconds(second).toString())
        .endTerminated()
        .endState()
        .endContainerStatus()
        .endStatus()
        .build();
  }

  private void update(Pod pod) {
    recorder.updatePods((tracker, now) -> tracker.update(pod, now));
  }

  private <F extends ObjectInfo> void put(Kind<F> kind, String yaml) {
    view.put(kind, parser.parse(kind, parser.toObject(kind, YAML.unmarshal(yaml, Map.class))));
    recorder.observe(view.state());
  }

  private List<String> jobs(String... columns) throws IOException {
    return RecordedFiles.rows(path.resolve("jobs.csv"), columns);
  }
}
