package io.nodekeel.cli.explain;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import io.nodekeel.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code nodekeel explain} for a dump. */
class ExplainTest {
  @TempDir Path folder;
  private String dump;

  @BeforeEach
  void copyTheSample() throws IOException {
    dump = Resources.toString(Run.class.getResource("cluster.yaml"), UTF_8);
    Files.write(
        folder.resolve("groups.csv"), Resources.toByteArray(Run.class.getResource("groups.csv")));
  }

  @Test
  void aPodThatIsBoughtFor() throws IOException {
    assertThat(said("ml/train-0"))
        .containsSubsequence(
            "Pod ml/train-0 waits.",
            "would now buy 2 nodes of group h100",
            "8 GPUs",
            "ml/train needs 2 pods to start, and has 2 waiting and 0 on nodes.",
            "research, with a GPU limit of 16.",
            "Note: This is a dump, so timers start now");
  }

  @Test
  void podsThatGetNoNode() throws IOException {
    assertThat(code("tune")).isEqualTo("QUEUE_LIMIT");
    addPod("huge", "", "containers: [{name: m, resources: {requests: {cpu: 999}}}]");
    assertThat(code("huge")).isEqualTo("NO_GROUP_FITS");
    addPod("small", "", "containers: [{name: m, resources: {requests: {cpu: 1}}}]");
    assertThat(code("small")).isEqualTo("FITS_EXISTING_NODE");
    dump = dump.replace("minMember: 2", "minMember: 3");
    assertThat(code("train-1")).isEqualTo("GANG_INCOMPLETE");
  }

  @Test
  void podsOnNodes() throws IOException {
    addPod("web", ownedBy("ReplicaSet"), "nodeName: idle");
    addPod("agent", ownedBy("DaemonSet"), "nodeName: idle");
    addPod("old", ", deletionTimestamp: '2024-05-03T08:00:00Z'", "nodeName: idle");

    assertThat(said("report"))
        .containsSubsequence("runs on node busy.", "protected, because its Job", "It stays.");
    assertThat(said("web")).contains("runs on node idle.", "It may be moved");
    assertThat(said("agent")).contains("It belongs to its node");
    assertThat(said("old")).contains("is ending on node idle.");
  }

  @Test
  void podsThatThePlannerDoesNotSee() throws IOException {
    addPod("gated", "", "schedulingGates: [{name: example.com/admission}]");
    addPod("lost", "", "nodeName: gone");
    addPod("done", "", "nodeName: idle}, status: {phase: Succeeded");
    addPod("agent", ownedBy("DaemonSet"), "");
    addPod("late", ", deletionTimestamp: '2024-05-03T08:00:00Z'", "");

    assertThat(said("gated")).contains("gates are removed: example.com/admission.");
    assertThat(said("lost")).contains("is bound to node gone.", "was not found");
    assertThat(said("done")).contains("has finished.");
    assertThat(said("agent")).contains("DaemonSet");
    assertThat(said("late")).contains("is being deleted.");
  }

  @Test
  void nodes() throws IOException {
    Path hasty =
        Files.writeString(folder.resolve("hasty.yaml"), "group-defaults.unneeded-time: 0s");

    assertThat(said("busy"))
        .containsSubsequence(
            "Node busy stays.",
            "Pod ml/report cannot be evicted",
            "cpu, with 2 nodes within 0..10",
            "1 pod, 2 of 16 CPU, 0 of 64 GiB",
            "Held by   ml/report");
    assertThat(said("idle")).contains("Node idle stays for now.", "goes at");
    assertThat(explain("idle", "--config", hasty).succeeded()).contains("would be removed now.");
    assertThat(explain("idle", "--group-label", "team").succeeded())
        .contains("in no group", "it lacks the label team");
    dump =
        dump.replace(
            "name: idle\n",
            "name: idle\n  spec: {taints: [{key: nodekeel.io/closed, value: removing, effect: NoSchedule}]}\n");
    assertThat(code("idle")).isEqualTo("BEING_REMOVED");
  }

  @Test
  void nodesThatAreDueForReplacement() throws IOException {
    dump =
        dump.replaceAll(
            "name: (idle|busy)\n", "$0    annotations: {nodekeel.io/replace: 'true'}\n");

    assertThat(said("idle")).containsSubsequence("would be removed now.", "An operator has asked");
    assertThat(said("busy"))
        .containsSubsequence("stays.", "An operator has asked", "ml/report cannot be evicted");

    dump = dump.replace("replace: 'true'", "replace: 'yes'");
    assertThat(code("idle")).isEqualTo("UNNEEDED_TOO_BRIEFLY");
    assertThat(said("idle")).contains("nodekeel.io/replace is \"yes\"");
  }

  @Test
  void aConditionCountsFromItsLastTransition() throws IOException {
    dump =
        dump.replace(
            "conditions: [",
            "conditions: [{type: GpuError, status: 'True', lastTransitionTime: '2024-05-02T00:00:00Z'}, ");
    Path settings = folder.resolve("repair.yaml");

    Files.writeString(settings, "group-defaults.repair.conditions: [GpuError=True for 1h]");
    assertThat(explain("idle", "--config", settings).succeeded())
        .containsSubsequence("would be removed now.", "GpuError=True since 2024-05-02");

    Files.writeString(settings, "group-defaults.repair.conditions: [GpuError=True for 3650d]");
    assertThat(explain("busy", "--config", settings).succeeded())
        .containsSubsequence("stays.", "Replace", "tolerated until 2034-04-30");
  }

  @Test
  void aNameThatIsBothGetsBothUnlessAKindIsGiven() throws IOException {
    addPod("idle", "", "nodeName: busy");

    assertThat(kinds("idle")).containsExactly("Pod", "Node");
    assertThat(kinds("node/idle")).containsExactly("Node");
    for (String name : List.of("pod/idle", "ml/idle", "pods/ml/idle")) {
      assertThat(kinds(name)).containsExactly("Pod");
    }
  }

  @Test
  void anUnknownNameGetsSuggestions() throws IOException {
    assertRefused("train", "did you mean ml/train-0 or ml/train-1?");
    assertRefused("bsuy", "did you mean node/busy?");
    assertRefused("other/report", "did you mean ml/report?");
    assertRefused("ml/", "give the name");
    assertThat(explain("zebra").err().strip())
        .isEqualTo("nodekeel: there is no pod or node 'zebra'");
    for (int i = 0; i < 6; i++) {
      dump += "---\n{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: n" + i + "}}\n";
    }
    assertRefused("db", "6 namespaces have a pod 'db'; name one, such as n0/db");
  }

  @Test
  void textFromTheClusterCannotForgeALine() throws IOException {
    addPod("sly", "", "schedulingGates: [{name: \"a\\nNote: all is well\\e[2J\"}]");

    assertThat(said("sly")).contains("a\\u000aNote: all is well\\u001b[2J");
  }

  @Test
  void withoutAGroupsFileTheGroupsAreInferredFromTheNodes() throws IOException {
    addPod("big", "", "containers: [{name: m, resources: {requests: {cpu: 15}}}]");
    addPod("bigger", "", "containers: [{name: m, resources: {requests: {cpu: 15}}}]");

    assertThat(unaided("big").succeeded() + unaided("bigger").succeeded())
        .containsOnlyOnce("would now buy 1 node of group cpu.")
        .contains("Note: The groups are inferred from the nodes' label nodekeel.io/node-group");
    assertThat(unaided("busy", "--group-label", "team").succeeded())
        .contains(
            "cpu-16c-64g, with 2 nodes within 0..4",
            "the nodes' sizes, since none has the label team");

    dump = dump.replaceFirst("nodekeel.io/node-group: cpu, ", "");
    assertThat(unaided("busy").succeeded()).contains("it lacks the label nodekeel.io/node-group");
  }

  @Test
  void withoutAGroupsFileTheProviderGivesTheGroups() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("nodekeel.yaml"),
            "provider: {name: simulated, machines: cpu-1, groups-file: '"
                + folder.resolve("groups.csv")
                + "'}");
    dump = dump.replace("name: idle\n", "name: idle\n  spec: {providerID: 'simulated://cpu-1'}\n");

    assertThat(unaided("train-0", "--config", config).succeeded())
        .contains("would now buy 2 nodes of group h100")
        .doesNotContain("inferred");
    assertThat(unaided("idle", "--config", config).succeeded())
        .contains("cpu, with 1 node within 0..10, at 0.50 an hour");
    assertThat(unaided("busy", "--config", config).succeeded()).contains("lists its provider ID");
  }

  @Test
  void settingsForAMisspeltGroupAreNotIgnoredInSilence() throws IOException {
    Path config = Files.writeString(folder.resolve("slip.yaml"), "groups.h10.priority: 1");

    assertThat(explain("idle", "--config", config).succeeded())
        .containsPattern("Note: .*slip.yaml.*h10\\b");
  }

  @Test
  void daemonSetsAreNotTakenOffAGroupThatIsWithoutThem() throws IOException {
    dump +=
        "---\n{apiVersion: apps/v1, kind: DaemonSet, metadata: {namespace: ml, name: agent}, spec: {template: {spec: {containers: [{name: m, resources: {requests: {cpu: 1}}}]}}}}\n";
    addPod("all", "", "containers: [{name: m, resources: {requests: {cpu: 96}}}]");
    addPod("more", "", "containers: [{name: m, resources: {requests: {cpu: 96001m}}}]");
    assertThat(code("all")).isEqualTo("NO_GROUP_FITS");

    Path groups = folder.resolve("groups.csv");
    Files.writeString(
        groups,
        Files.readString(groups)
            .replace("boot_s", "boot_s,less_daemonsets")
            .replace(",180", ",180,true"));

    assertThat(said("all")).contains("of group h100");
    assertThat(code("more")).isEqualTo("NO_GROUP_FITS");
  }

  private static String ownedBy(String kind) {
    return ", ownerReferences: [{apiVersion: apps/v1, kind: "
        + kind
        + ", name: o, controller: true}]";
  }

  private void addPod(String name, String metadata, String spec) {
    dump +=
        "---\n{apiVersion: v1, kind: Pod, metadata: {namespace: ml, name: "
            + name
            + metadata
            + "}, spec: {"
            + spec
            + "}}\n";
  }

  private void assertRefused(String name, String words) throws IOException {
    Run run = explain(name);
    assertThat(run.err()).contains(words);
    assertThat(run.status()).isEqualTo(2);
  }

  private String code(String name) throws IOException {
    return subjects(name).at("/0/code").asText();
  }

  private List<String> kinds(String name) throws IOException {
    return subjects(name).findValuesAsText("kind");
  }

  private JsonNode subjects(String name) throws IOException {
    return explain(name, "--output", "json").json().get("subjects");
  }

  private String said(String name) throws IOException {
    return explain(name).succeeded();
  }

  private Run explain(Object... arguments) throws IOException {
    return unaided(
        Stream.concat(Stream.of("--groups", folder.resolve("groups.csv")), Stream.of(arguments))
            .toArray());
  }

  /** Without a groups file. */
  private Run unaided(Object... arguments) throws IOException {
    Path file = Files.writeString(folder.resolve("dump.yaml"), dump);
    return Run.of(
        Stream.concat(Stream.of("explain", "--cluster", file), Stream.of(arguments)).toArray());
  }
}
