package io.nodekeel.kubernetes;

import static io.nodekeel.kubernetes.fixtures.DraManifests.CHANNEL_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.GPU_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.MIG_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NET;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NIC_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.NVIDIA;
import static io.nodekeel.kubernetes.fixtures.DraManifests.VFIO_CLASS;
import static io.nodekeel.kubernetes.fixtures.DraManifests.channel;
import static io.nodekeel.kubernetes.fixtures.DraManifests.claim;
import static io.nodekeel.kubernetes.fixtures.DraManifests.claiming;
import static io.nodekeel.kubernetes.fixtures.DraManifests.dynamicMig;
import static io.nodekeel.kubernetes.fixtures.DraManifests.gpu;
import static io.nodekeel.kubernetes.fixtures.DraManifests.mig;
import static io.nodekeel.kubernetes.fixtures.DraManifests.selecting;
import static io.nodekeel.kubernetes.fixtures.DraManifests.sharedNic;
import static io.nodekeel.kubernetes.fixtures.DraManifests.slice;
import static io.nodekeel.kubernetes.fixtures.DraManifests.vfio;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.labelled;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.with;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.kubernetes.fixtures.DraManifests;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Worlds like those of {@link RandomPods}, whose nodes have DRA devices and volume limits.
 *
 * <p>The allocator of kube-scheduler 1.34 has faults that later releases mend, and that we do not
 * copy. The comments say where they are avoided, and {@code DeviceClaimsTest} covers those cases.
 */
final class RandomAttachments {

  private static final int NODES = 3;
  private static final int VOLUMES = 7;
  private static final String RED = "metadata: {namespace: red}";
  private static final String ATTRIBUTE = "device.attributes['gpu.nvidia.com']";
  private static final String MEMORY = "device.capacity['gpu.nvidia.com'].memory";
  private static final String ROOT = "resource.kubernetes.io/pcieRoot";

  private enum Gpus {
    WHOLE,
    STATIC_MIG,
    DYNAMIC_MIG,
    PLUG_IN
  }

  private final Dice dice;
  private final Map<String, Gpus> kinds = new HashMap<>();

  RandomAttachments(long seed) {
    dice = new Dice(seed);
  }

  static List<HasMetadata> classes() {
    List<HasMetadata> classes = new ArrayList<>(DraManifests.classes());
    classes.set(0, DraManifests.extendedGpuClass());
    classes.add(
        DraManifests.deviceClass(
            "large",
            "device.driver == 'gpu.nvidia.com' && 'memory' in device.capacity['gpu.nvidia.com'] && %s.compareTo(quantity('70Gi')) >= 0"
                .formatted(MEMORY)));
    return classes;
  }

  List<HasMetadata> world(int number) {
    String world = "w" + number;
    List<HasMetadata> objects = new ArrayList<>();
    for (int i = 0; i < VOLUMES; i++) {
      objects.addAll(volume(world + "disk" + i));
    }
    for (int i = 0; i < NODES; i++) {
      String name = world + "node" + i;
      Gpus kind = Gpus.values()[dice.nextInt(5) % 4];
      kinds.put(name, kind);
      objects.add(
          node(
              name,
              labelled(
                  "topology.kubernetes.io/zone: %s, %srack: r%s"
                      .formatted(world + dice.any("a", "b"), world, i)),
              offering("example.com/%s: 999".formatted(name)),
              kind == Gpus.PLUG_IN ? offering("nvidia.com/gpu: 4") : ""));
      objects.addAll(devices(name, kind));
      objects.addAll(storage(name, world));
    }
    return objects;
  }

  /** The pod comes last, after its new claims. It may share one of {@code sharedClaims}. */
  List<HasMetadata> nextPod(int number, int round, List<String> sharedClaims, String... pieces) {
    String world = "w" + number;
    String name = world + "pod" + round;
    String node = world + "node" + dice.nextInt(NODES);
    List<HasMetadata> objects = new ArrayList<>();
    List<String> claims = new ArrayList<>();
    boolean volumes = dice.chance(35);
    boolean extended = dice.chance(15);
    for (int i = volumes || extended ? dice.nextInt(3) / 2 : 1 + dice.nextInt(5) / 4; i > 0; i--) {
      claims.add(name + "-" + i);
      objects.add(claim(name + "-" + i, request(kinds.get(node)), RED));
    }
    if (!sharedClaims.isEmpty() && dice.chance(12)) {
      claims.add(sharedClaims.get(dice.nextInt(sharedClaims.size())));
    }
    // 1.34 claims devices even for a plug-in's resource if the pod has a claim of its own.
    extended &= claims.isEmpty() || kinds.get(node) != Gpus.PLUG_IN;
    objects.add(
        with(
            pod(
                name,
                RED,
                labelled("round: r" + round),
                "spec: {containers: [{name: main, image: none, resources: {limits: {example.com/%s: 1, %s}}}]}"
                    .formatted(
                        node, extended ? "nvidia.com/gpu: " + dice.any("1", "1", "2", "4") : ""),
                claiming(claims.toArray(String[]::new)),
                volumes ? mounts(world) : ""),
            pieces));
    return objects;
  }

  private List<HasMetadata> devices(String node, Gpus kind) {
    List<HasMetadata> objects = new ArrayList<>();
    List<String> devices = new ArrayList<>();
    String memory = dice.any("81559Mi", "81559Mi", "24Gi");
    for (int minor = 0; minor < (kind == Gpus.WHOLE ? 6 : 2); minor++) {
      devices.add(
          gpu(
              minor,
              memory,
              dice.maybe(
                  12,
                  "taints: [%s]"
                      .formatted(
                          dice.any(
                              "{key: gpu.nvidia.com/gpu-lost, effect: NoSchedule}",
                              "{key: team, value: ml, effect: NoExecute}")))));
    }
    if (kind == Gpus.WHOLE && dice.chance(30)) {
      devices.addAll(List.of(vfio(0), vfio(1)));
    } else if (kind == Gpus.STATIC_MIG) {
      devices.addAll(
          List.of(
              mig(2, 0, 1, ""),
              mig(2, 1, 1, ""),
              mig(2, 2, 2, ""),
              mig(3, 0, 1, ""),
              mig(3, 1, 3, "")));
    }
    if (kind == Gpus.DYNAMIC_MIG) {
      objects.add(dynamicMig(node, 2));
    } else if (kind != Gpus.PLUG_IN) {
      objects.add(slice(node, NVIDIA, devices, "spec: {pool: {generation: 2}}"));
      if (dice.chance(30)) {
        objects.add(
            slice(
                node,
                NVIDIA,
                List.of(gpu(8, "141Gi", ""), gpu(9, "141Gi", "")),
                "metadata: {name: %s-old}".formatted(node)));
      }
      if (dice.chance(20)) {
        objects.add(
            object(
                "resource.k8s.io/v1alpha3",
                "DeviceTaintRule",
                node,
                "spec: {taint: {key: team, value: ml, effect: NoSchedule}, deviceSelector: {driver: gpu.nvidia.com, pool: %s, %s}}"
                    .formatted(
                        node, dice.any("device: gpu-1", "deviceClassName: mig.nvidia.com"))));
      }
    }
    if (dice.chance(70)) {
      objects.add(channel(node));
    }
    // 1.34 checks a share against the first device of the slice, so each has a slice of its own.
    for (int root = 0; root < 2; root++) {
      String policy =
          dice.any(
              "",
              "default: 10G, validRange: {min: 10G, max: 70G, step: 20G}",
              "default: 25G, validValues: [25G, 50G]",
              "default: 20G, validRange: {min: 20G}");
      objects.add(
          slice(
              node,
              NET,
              List.of(sharedNic(root, policy)),
              "metadata: {name: %s-nic%s}".formatted(node, root),
              "spec: {pool: {resourceSliceCount: 2}}"));
    }
    return objects;
  }

  private String request(Gpus kind) {
    // 1.34 does not give back the counters of a partition that a constraint turns down.
    boolean constrained = kind != Gpus.DYNAMIC_MIG;
    return switch (dice.nextInt(constrained ? 13 : 10)) {
      case 0, 1, 2 -> exactly(gpus());
      case 3, 4 -> exactly(partitions());
      case 5 ->
          exactly(
              dice.any(
                  "deviceClassName: " + CHANNEL_CLASS,
                  "deviceClassName: " + VFIO_CLASS,
                  "deviceClassName: missing"));
      case 6 -> exactly(nic());
      case 7 ->
          exactly(
              "deviceClassName: %s, %s %s"
                  .formatted(
                      GPU_CLASS,
                      dice.any(
                          "allocationMode: All,",
                          "allocationMode: All, adminAccess: true,",
                          "count: 2, adminAccess: true,"),
                      toleration()));
      // 1.34 loses its place in any alternative but the first that asks for all devices.
      case 8 ->
          "requests: [{name: r, firstAvailable: [{name: a, %s}, {name: b, %s}]}]"
              .formatted(
                  dice.any(gpus(), "deviceClassName: large, allocationMode: All"),
                  dice.any(gpus(), partitions()));
      // 1.34 takes different devices for distinct whatever their values, so these are unique.
      case 9 ->
          "requests: [{name: a, exactly: {%s}}, {name: b, exactly: {%s}}], constraints: [{distinctAttribute: dra.net/%s}]"
              .formatted(nic(), nic(), dice.any("ifName", "ifName", "ifName", "absent"));
      case 10 ->
          exactly("deviceClassName: %s, count: %s".formatted(GPU_CLASS, dice.any("2", "2", "3")))
              + ", constraints: [{matchAttribute: "
              + ROOT
              + "}]";
      case 11 ->
          "requests: [{name: a, exactly: {%s}}, {name: b, exactly: {%s}}], constraints: [{matchAttribute: gpu.nvidia.com/parentUUID, %s}]"
              .formatted(partitions(), partitions(), dice.maybe(20, "requests: [a]"));
      default ->
          "requests: [{name: a, exactly: {deviceClassName: %s}}, {name: b, exactly: {%s}}], constraints: [{matchAttribute: %s}]"
              .formatted(GPU_CLASS, nic(), ROOT);
    };
  }

  private static String exactly(String fields) {
    return "requests: [{name: r, exactly: {" + fields + "}}]";
  }

  private String gpus() {
    String selector =
        dice.any(
            MEMORY + ".isGreaterThan(quantity('40Gi'))",
            MEMORY + ".add(quantity('1Gi')).isLessThan(quantity('0.03Ti'))",
            MEMORY + " == quantity('24576Mi') || " + MEMORY + ".asInteger() > 1000",
            ATTRIBUTE + ".productName.lowerAscii().matches('^.*h100.*$')",
            ATTRIBUTE + ".productName.find('[0-9]+GB') == '80GB'",
            ATTRIBUTE
                + ".cudaComputeCapability.compareTo(semver('%s')) >= 0"
                    .formatted(dice.any("8.0.0", "9.0.0-rc.1", "10.0.0")),
            ATTRIBUTE + ".driverVersion.major() in [570, 580]",
            ATTRIBUTE + ".uuid in ['GPU-0', 'GPU-1', 'GPU-5']",
            "cel.bind(gpu, %s, gpu.uuid != 'GPU-0' && !has(gpu.absent))".formatted(ATTRIBUTE),
            ATTRIBUTE + ".?brand.orValue('Nvidia') == 'Nvidia'",
            ATTRIBUTE
                + ".exists(name, name.startsWith('cuda')) && size(device.attributes['other.example.com']) == 0",
            "device.attributes['resource.kubernetes.io'].pcieRoot.endsWith('0') && !device.allowMultipleAllocations",
            ATTRIBUTE + ".absent == 1",
            ATTRIBUTE + ".absent.startsWith('a')",
            "device.attributes['other.example.com'].model == 'a'");
    return "deviceClassName: %s, count: %s, %s %s"
        .formatted(
            dice.any(GPU_CLASS, GPU_CLASS, GPU_CLASS, "large"),
            dice.any("1", "1", "1", "2", "2", "4"),
            dice.maybe(50, selecting(selector) + ","),
            toleration());
  }

  private String partitions() {
    return "deviceClassName: %s, count: %s, %s"
        .formatted(
            MIG_CLASS,
            dice.any("1", "1", "2"),
            dice.maybe(
                70,
                selecting(
                    ATTRIBUTE
                        + ".profile == '"
                        + dice.any("1g.10gb", "1g.10gb", "2g.20gb", "3g.30gb")
                        + "'")));
  }

  private String nic() {
    return "deviceClassName: %s, %s"
        .formatted(
            NIC_CLASS,
            dice.maybe(
                80,
                "capacity: {requests: {%s: %s}}"
                    .formatted(
                        dice.chance(95) ? "bandwidth" : "absent",
                        dice.any("1G", "15G", "30G", "45G", "60G", "80G"))));
  }

  private String toleration() {
    return dice.maybe(
        30,
        "tolerations: [%s]"
            .formatted(
                dice.any(
                    "{operator: Exists}",
                    "{key: team, value: ml}",
                    "{key: team, operator: Exists, effect: NoSchedule}")));
  }

  private List<HasMetadata> volume(String name) {
    String mode = dice.any("ReadWriteOnce", "ReadWriteOnce", "ReadWriteMany");
    return List.of(
        object(
            "v1",
            "PersistentVolume",
            name,
            "spec: {capacity: {storage: 1Gi}, accessModes: [%s], claimRef: {namespace: red, name: %s}, %s}"
                .formatted(
                    mode,
                    name,
                    dice.chance(85)
                        ? "csi: {driver: %s, volumeHandle: %s}"
                            .formatted(
                                dice.any(
                                    "pd.csi.storage.gke.io",
                                    "pd.csi.storage.gke.io",
                                    "files.example.com"),
                                name)
                        : "gcePersistentDisk: {pdName: %s}".formatted(name))),
        object(
            "v1",
            "PersistentVolumeClaim",
            name,
            RED,
            annotated("pv.kubernetes.io/bind-completed", "yes"),
            "spec: {volumeName: %s, accessModes: [%s], resources: {requests: {storage: 1Gi}}}"
                .formatted(name, mode)));
  }

  private List<HasMetadata> storage(String node, String world) {
    List<HasMetadata> objects = new ArrayList<>();
    if (dice.chance(90)) {
      objects.add(
          object(
              "storage.k8s.io/v1",
              "CSINode",
              node,
              annotated("storage.alpha.kubernetes.io/migrated-plugins", "kubernetes.io/gce-pd"),
              "spec: {drivers: [{name: pd.csi.storage.gke.io, nodeID: n, allocatable: {count: %s}}, {name: files.example.com, nodeID: n, %s}]}"
                  .formatted(dice.nextInt(4), dice.maybe(50, "allocatable: {count: 1}"))));
    }
    if (dice.chance(40)) {
      objects.add(
          object(
              "storage.k8s.io/v1",
              "VolumeAttachment",
              node,
              "spec: {nodeName: %s, attacher: pd.csi.storage.gke.io, source: {persistentVolumeName: %sdisk%s}}"
                  .formatted(node, world, dice.nextInt(VOLUMES))));
    }
    return objects;
  }

  private String mounts(String world) {
    return "spec: {volumes: %s}"
        .formatted(
            IntStream.range(0, 1 + dice.nextInt(3))
                .mapToObj(
                    i ->
                        "{name: v%s, persistentVolumeClaim: {claimName: %sdisk%s}}"
                            .formatted(i, world, dice.nextInt(VOLUMES)))
                .toList());
  }
}
