package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.api.cluster.NodeLabels;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Random nodes and pods in worlds of three nodes. Labels and zones name their world, so that one
 * pod of each world can be scheduled at once with no effect on the others.
 */
final class RandomPods {
  private static final int NODES = 3;
  private static final String ZONE = "topology.kubernetes.io/zone";
  private static final String REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";

  private final Random random;
  private int world;

  RandomPods(long seed) {
    random = new Random(seed);
  }

  static List<HasMetadata> namespaces() {
    return List.of(
        object("v1", "Namespace", "red", labelled("colour: red")),
        object("v1", "Namespace", "blue", labelled("colour: blue")));
  }

  /** Nodes, and a bound volume that the red pods may mount. */
  List<HasMetadata> world(int number) {
    world = number;
    List<HasMetadata> objects = new ArrayList<>();
    for (int i = 0; i < NODES; i++) {
      objects.add(
          node(
              own("node" + i),
              labelled("world: " + own("") + ", size: '" + random.nextInt(10) + "'"),
              maybe(85, labelled(ZONE + ": " + own(any("a", "b")))),
              maybe(85, labelled(own("rack") + ": " + any("r1", "r2", "r3"))),
              maybe(50, labelled("disk: " + any("ssd", "hdd"))),
              maybe(
                  25,
                  "spec: {taints: [{key: dedicated, value: %s, effect: %s}]}"
                      .formatted(
                          any("ml", "web"), any("NoSchedule", "NoExecute", "PreferNoSchedule"))),
              offering(
                  "cpu: %s, memory: %s, pods: %s, ephemeral-storage: 30Gi, example.com/%s: 999"
                      .formatted(
                          any("6", "7500m", "12"),
                          any("8Gi", "16G"),
                          any("3", "9", "9"),
                          own("node" + i))),
              maybe(75, offering("nvidia.com/gpu: " + any("1", "4")))));
    }
    objects.add(
        object(
            "v1",
            "PersistentVolume",
            own("disk"),
            "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], nfs: {server: none, path: /}, claimRef: {namespace: red, name: %s}}"
                .formatted(own("data")),
            any(
                labelled(ZONE + ": " + own("a")),
                "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: ["
                    + nodeRequirement()
                    + "]}]}}}")));
    objects.add(
        object(
            "v1",
            "PersistentVolumeClaim",
            own("data"),
            "metadata: {namespace: red}",
            annotated("pv.kubernetes.io/bind-completed", "yes"),
            "spec: {volumeName: %s, accessModes: [%s], resources: {requests: {storage: 1Gi}}}"
                .formatted(own("disk"), any("ReadWriteMany", "ReadWriteOncePod"))));
    return objects;
  }

  /** A resource that one node alone offers ties it to that node, and leaves its selectors free. */
  HasMetadata nextPod(int number, int round) {
    world = number;
    String namespace = any("red", "red", "red", "blue");
    String pin =
        "{name: pin, image: none, resources: {limits: {example.com/%s: 1}}}"
            .formatted(own("node" + random.nextInt(NODES)));
    return pod(
        own("pod" + round),
        "metadata: {namespace: %s, labels: {app: %s, version: %s}}"
            .formatted(namespace, app(), any("v1", "v2")),
        labelled("round: r" + round),
        "spec: {containers: [%s, %s]}".formatted(pin, container("main", "")),
        maybe(
            30,
            "spec: {initContainers: [%s, %s]}"
                .formatted(
                    container("first", maybe(50, "restartPolicy: Always,")),
                    container("second", maybe(30, "restartPolicy: Always,")))),
        maybe(5, "spec: {resources: {requests: {cpu: 7}}}"),
        maybe(70, "spec: {nodeSelector: {world: " + own("") + "}}"),
        maybe(
            20,
            "spec: {affinity: {nodeAffinity: {%s: {nodeSelectorTerms: %s}}}}"
                .formatted(REQUIRED, some(this::nodeTerm))),
        maybe(
            60,
            "spec: {tolerations: [%s]}"
                .formatted(
                    any(
                        "{operator: Exists}",
                        "{key: dedicated, value: ml}",
                        "{key: dedicated, operator: Exists, effect: NoSchedule}"))),
        maybe(
            20,
            "spec: {affinity: {podAffinity: {%s: %s}}}".formatted(REQUIRED, some(this::podTerm))),
        maybe(
            20,
            "spec: {affinity: {podAntiAffinity: {%s: %s}}}"
                .formatted(REQUIRED, some(this::podTerm))),
        maybe(
            35,
            "spec: {topologySpreadConstraints: [%s]}"
                .formatted(
                    any(
                        spread(ZONE),
                        spread(own("rack")),
                        spread(NodeLabels.HOSTNAME),
                        spread(ZONE) + ", " + spread(own("rack"))))),
        maybe(
            namespace.equals("red") ? 20 : 0,
            "spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: "
                + own("data")
                + "}}]}"));
  }

  private String container(String name, String more) {
    return "{name: %s, image: none, %s resources: {limits: {cpu: %s, memory: %s, %s %s}}, ports: [%s]}"
        .formatted(
            name,
            more,
            any("100m", "500m", "1", "2", "2300m"),
            any("512Mi", "1G", "3Gi"),
            maybe(20, "nvidia.com/gpu: " + any("1", "2") + ","),
            maybe(15, "ephemeral-storage: 16Gi"),
            maybe(
                25,
                "{containerPort: 80, hostPort: 80, protocol: %s, hostIP: %s}"
                    .formatted(any("TCP", "TCP", "UDP"), any("''", "10.0.0.1", "10.0.0.2"))));
  }

  private String nodeTerm() {
    return random.nextInt(5) == 0
        ? "{matchFields: [{key: metadata.name, operator: %s, values: [%s]}]}"
            .formatted(any("In", "NotIn"), own("node0"))
        : "{matchExpressions: " + some(this::nodeRequirement) + "}";
  }

  private String nodeRequirement() {
    return any(
        "{key: disk, operator: %s, values: [ssd]}".formatted(any("In", "NotIn")),
        "{key: disk, operator: %s}".formatted(any("Exists", "DoesNotExist")),
        "{key: size, operator: %s, values: ['4']}".formatted(any("Gt", "Lt")));
  }

  private String podTerm() {
    return "{topologyKey: %s, %s %s}"
        .formatted(
            any(ZONE, own("rack"), NodeLabels.HOSTNAME),
            maybe(
                95,
                selector()
                    + any(
                        "", "", "", "matchLabelKeys: [version],", "mismatchLabelKeys: [version],")),
            any(
                "",
                "",
                "namespaces: [blue, red]",
                "namespaceSelector: {}",
                "namespaces: [red], namespaceSelector: {matchLabels: {colour: blue}}",
                "namespaceSelector: {matchLabels: {colour: red}}"));
  }

  private String spread(String key) {
    return "{topologyKey: %s, maxSkew: %s, whenUnsatisfiable: %s, %s nodeAffinityPolicy: %s, nodeTaintsPolicy: %s}"
        .formatted(
            key,
            any("1", "1", "1", "2"),
            any("DoNotSchedule", "DoNotSchedule", "DoNotSchedule, minDomains: 3", "ScheduleAnyway"),
            random.nextInt(10) == 0
                ? any("", "labelSelector: {},")
                : selector() + maybe(20, "matchLabelKeys: [version],"),
            any("Honor", "Honor", "Ignore"),
            any("Honor", "Ignore"));
  }

  private String selector() {
    return any(
        "labelSelector: {matchLabels: {app: " + app() + "}},",
        "labelSelector: {matchExpressions: [{key: app, operator: In, values: [%s, %s]}]},"
            .formatted(own("web"), own("db")));
  }

  private String app() {
    return own(any("web", "db"));
  }

  private String own(String name) {
    return "w" + world + name;
  }

  private String some(Supplier<String> item) {
    return Stream.generate(item).limit(random.nextInt(3) == 0 ? 2 : 1).toList().toString();
  }

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private String maybe(int percent, String piece) {
    return random.nextInt(100) < percent ? piece : "";
  }
}
