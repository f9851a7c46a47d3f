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

  private final Dice dice;
  private int world;

  RandomPods(long seed) {
    dice = new Dice(seed);
  }

  static List<HasMetadata> namespaces() {
    return List.of(
        object(
            "v1",
            "Namespace",
            "red",
            labelled("colour: red, resource.kubernetes.io/admin-access: 'true'")),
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
              labelled("world: " + own("") + ", size: '" + dice.nextInt(10) + "'"),
              dice.maybe(85, labelled(ZONE + ": " + own(dice.any("a", "b")))),
              dice.maybe(85, labelled(own("rack") + ": " + dice.any("r1", "r2", "r3"))),
              dice.maybe(50, labelled("disk: " + dice.any("ssd", "hdd"))),
              dice.maybe(
                  25,
                  "spec: {taints: [{key: dedicated, value: %s, effect: %s}]}"
                      .formatted(
                          dice.any("ml", "web"),
                          dice.any("NoSchedule", "NoExecute", "PreferNoSchedule"))),
              offering(
                  "cpu: %s, memory: %s, pods: %s, ephemeral-storage: 30Gi, example.com/%s: 999"
                      .formatted(
                          dice.any("6", "7500m", "12"),
                          dice.any("8Gi", "16G"),
                          dice.any("3", "9", "9"),
                          own("node" + i))),
              dice.maybe(75, offering("nvidia.com/gpu: " + dice.any("1", "4")))));
    }
    objects.add(
        object(
            "v1",
            "PersistentVolume",
            own("disk"),
            "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], nfs: {server: none, path: /}, claimRef: {namespace: red, name: %s}}"
                .formatted(own("data")),
            dice.any(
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
                .formatted(own("disk"), dice.any("ReadWriteMany", "ReadWriteOncePod"))));
    return objects;
  }

  /** A resource that one node alone offers ties it to that node, and leaves its selectors free. */
  HasMetadata nextPod(int number, int round) {
    world = number;
    String namespace = dice.any("red", "red", "red", "blue");
    String pin =
        "{name: pin, image: none, resources: {limits: {example.com/%s: 1}}}"
            .formatted(own("node" + dice.nextInt(NODES)));
    return pod(
        own("pod" + round),
        "metadata: {namespace: %s, labels: {app: %s, version: %s}}"
            .formatted(namespace, app(), dice.any("v1", "v2")),
        labelled("round: r" + round),
        "spec: {containers: [%s, %s]}".formatted(pin, container("main", "")),
        dice.maybe(
            30,
            "spec: {initContainers: [%s, %s]}"
                .formatted(
                    container("first", dice.maybe(50, "restartPolicy: Always,")),
                    container("second", dice.maybe(30, "restartPolicy: Always,")))),
        dice.maybe(5, "spec: {resources: {requests: {cpu: 7}}}"),
        dice.maybe(70, "spec: {nodeSelector: {world: " + own("") + "}}"),
        dice.maybe(
            20,
            "spec: {affinity: {nodeAffinity: {%s: {nodeSelectorTerms: %s}}}}"
                .formatted(REQUIRED, some(this::nodeTerm))),
        dice.maybe(
            60,
            "spec: {tolerations: [%s]}"
                .formatted(
                    dice.any(
                        "{operator: Exists}",
                        "{key: dedicated, value: ml}",
                        "{key: dedicated, operator: Exists, effect: NoSchedule}"))),
        dice.maybe(
            20,
            "spec: {affinity: {podAffinity: {%s: %s}}}".formatted(REQUIRED, some(this::podTerm))),
        dice.maybe(
            20,
            "spec: {affinity: {podAntiAffinity: {%s: %s}}}"
                .formatted(REQUIRED, some(this::podTerm))),
        dice.maybe(
            35,
            "spec: {topologySpreadConstraints: [%s]}"
                .formatted(
                    dice.any(
                        spread(ZONE),
                        spread(own("rack")),
                        spread(NodeLabels.HOSTNAME),
                        spread(ZONE) + ", " + spread(own("rack"))))),
        dice.maybe(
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
            dice.any("100m", "500m", "1", "2", "2300m"),
            dice.any("512Mi", "1G", "3Gi"),
            dice.maybe(20, "nvidia.com/gpu: " + dice.any("1", "2") + ","),
            dice.maybe(15, "ephemeral-storage: 16Gi"),
            dice.maybe(
                25,
                "{containerPort: 80, hostPort: 80, protocol: %s, hostIP: %s}"
                    .formatted(
                        dice.any("TCP", "TCP", "UDP"), dice.any("''", "10.0.0.1", "10.0.0.2"))));
  }

  private String nodeTerm() {
    return dice.nextInt(5) == 0
        ? "{matchFields: [{key: metadata.name, operator: %s, values: [%s]}]}"
            .formatted(dice.any("In", "NotIn"), own("node0"))
        : "{matchExpressions: " + some(this::nodeRequirement) + "}";
  }

  private String nodeRequirement() {
    return dice.any(
        "{key: disk, operator: %s, values: [ssd]}".formatted(dice.any("In", "NotIn")),
        "{key: disk, operator: %s}".formatted(dice.any("Exists", "DoesNotExist")),
        "{key: size, operator: %s, values: ['4']}".formatted(dice.any("Gt", "Lt")));
  }

  private String podTerm() {
    return "{topologyKey: %s, %s %s}"
        .formatted(
            dice.any(ZONE, own("rack"), NodeLabels.HOSTNAME),
            dice.maybe(
                95,
                selector()
                    + dice.any(
                        "", "", "", "matchLabelKeys: [version],", "mismatchLabelKeys: [version],")),
            dice.any(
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
            dice.any("1", "1", "1", "2"),
            dice.any(
                "DoNotSchedule", "DoNotSchedule", "DoNotSchedule, minDomains: 3", "ScheduleAnyway"),
            dice.nextInt(10) == 0
                ? dice.any("", "labelSelector: {},")
                : selector() + dice.maybe(20, "matchLabelKeys: [version],"),
            dice.any("Honor", "Honor", "Ignore"),
            dice.any("Honor", "Ignore"));
  }

  private String selector() {
    return dice.any(
        "labelSelector: {matchLabels: {app: " + app() + "}},",
        "labelSelector: {matchExpressions: [{key: app, operator: In, values: [%s, %s]}]},"
            .formatted(own("web"), own("db")));
  }

  private String app() {
    return own(dice.any("web", "db"));
  }

  private String own(String name) {
    return "w" + world + name;
  }

  private String some(Supplier<String> item) {
    return Stream.generate(item).limit(dice.nextInt(3) == 0 ? 2 : 1).toList().toString();
  }

  /** One rule between the pods of a world that has its own nodes, and the labels for such rules. */
  String[] neighbourRule(int number) {
    world = number;
    return new String[] {
      labelled("app: " + app() + ", version: v1"),
      dice.maybe(
          15,
          dice.any(
              "spec: {affinity: {podAntiAffinity: {%s: [%s]}}}".formatted(REQUIRED, podTerm()),
              "spec: {topologySpreadConstraints: [%s]}".formatted(spread(ZONE))))
    };
  }
}
