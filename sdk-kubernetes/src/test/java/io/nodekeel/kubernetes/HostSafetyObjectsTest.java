package io.nodekeel.kubernetes;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.annotated;
import static io.nodekeel.kubernetes.fixtures.Manifests.asking;
import static io.nodekeel.kubernetes.fixtures.Manifests.inGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.object;
import static io.nodekeel.kubernetes.fixtures.Manifests.offering;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static io.nodekeel.kubernetes.fixtures.Manifests.podGroup;
import static io.nodekeel.kubernetes.fixtures.Manifests.queue;
import static io.nodekeel.kubernetes.fixtures.SharedPlane.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.nodekeel.kubernetes.fixtures.CountingGroup;
import io.nodekeel.kubernetes.fixtures.Manifests;
import io.nodekeel.kubernetes.fixtures.SharedPlane;
import io.nodekeel.kubernetes.internal.store.ConfigMaps;
import io.nodekeel.scheduling.client.KaiCrds;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What users put into a real cluster harms only itself, and stays text. */
@RequiresControlPlane
class HostSafetyObjectsTest {
  @RegisterExtension static final SharedPlane PLANE = new SharedPlane();

  private static final String KAI = "spec: {schedulerName: kai-scheduler}";
  private static final String HOSTILE = "x\nleader: forged\r\u001b[2J\u2028\u202e\"} 1";
  private static final String NOT_PLAIN = "[\\p{Cc}\\p{Cf}\\p{Zl}]";

  private final String name = "test-" + UUID.randomUUID();
  private final KubernetesClient client = PLANE.client();
  private final List<HasMetadata> created = new ArrayList<>();

  @AfterEach
  void cleanUp() {
    created.forEach(object -> client.resource(object).withGracePeriod(0).delete());
  }

  @Test
  void eachMalformedObjectGetsAnEventAndSoundPodsGetTheirNodes() {
    KaiCrds.all().forEach(crd -> client.resource(crd).create());
    eventually().untilAsserted(() -> create(queue("team", -1, -1)));
    eventually().untilAsserted(() -> create(podGroup("sound", "minMember: 1")));
    create(
        queue("hen", -1, -1, "spec: {parentQueue: egg}"),
        queue("egg", -1, -1, "spec: {parentQueue: hen}"),
        queue("chick", -1, -1, "spec: {parentQueue: hen}"),
        podGroup("circular", "minMember: 1, queue: chick"),
        podGroup("looped", "subGroups: [{name: a, parent: a, minMember: 1}]"),
        node("boundless", offering("memory: 100E")),
        node("full", offering("cpu: '1'")),
        pod("squatter", on("full"), asking("cpu: '1', nvidia.com/gpu: '2000000000'")),
        object(
            "apps/v1",
            "DaemonSet",
            "glutton",
            "spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},"
                + " spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 9E}}}]}}}"));
    pend(
        pod("fraction", KAI, annotated("gpu-fraction", "abc")),
        pod("nan", KAI, annotated("gpu-fraction", "NaN")),
        pod("gpu-memory", KAI, annotated("gpu-memory", "99999999999999999999")),
        pod("cpu", asking("cpu: 10P")),
        pod("memory", asking("memory: 100Ei")),
        pod("exponent", asking("memory: '1e1000'")),
        pod("gpus", asking("nvidia.com/gpu: '3000000000'")),
        pod("delay", annotated("cluster-autoscaler.kubernetes.io/pod-scale-up-delay", "9999999h")),
        pod("in-cycle", inGroup("circular")),
        pod("in-loop", inGroup("looped")),
        pod("plain"),
        pod("of-kai", inGroup("sound")));
    CountingGroup group = new CountingGroup("a");

    try (KubernetesAutoscaler autoscaler = PLANE.autoscaler(name, group).start()) {
      eventually()
          .untilAsserted(
              () -> {
                assertThat(subjectsOf("TriggeredScaleUp")).containsOnly("plain", "of-kai", "delay");
                assertThat(subjectsOf("NotTriggerScaleUp")).contains("in-cycle", "in-loop");
                assertThat(subjectsOf("Malformed"))
                    .containsExactlyInAnyOrder(
                        "hen",
                        "egg",
                        "looped",
                        "boundless",
                        "glutton",
                        "fraction",
                        "nan",
                        "gpu-memory",
                        "cpu",
                        "memory",
                        "exponent",
                        "gpus",
                        "delay");
              });
      assertThat(group.target).hasValue(3);
      assertThat(autoscaler.health().problems()).isEmpty();
    }
  }

  @Test
  void hostileTextStaysOneLineInEventsTheStatusHealthAndMeters() {
    GenericKubernetesResource pod = pod("hostile", KAI);
    pod.getMetadata()
        .setAnnotations(
            Map.of(
                "pod-group-name",
                HOSTILE,
                "cluster-autoscaler.kubernetes.io/pod-scale-up-delay",
                HOSTILE + "\uD83D\uDE00".repeat(50_000)));
    pend(pod);
    create(ConfigMaps.named("default", name + "-brake").addToData("max-size", HOSTILE).build());
    MeterRegistry registry = new SimpleMeterRegistry();

    try (KubernetesAutoscaler autoscaler =
        PLANE.autoscaler(name, new CountingGroup(HOSTILE)).meters(registry).start()) {
      eventually().until(() -> subjectsOf("NotTriggerScaleUp").contains("hostile"));
      eventually().until(() -> registry.find("nodekeel.group.size").gauge() != null);

      assertThat(events())
          .extracting(Event::getMessage)
          .anyMatch(message -> message.contains("x leader: forged"))
          .allSatisfy(message -> assertThat(message).doesNotContainPattern(NOT_PLAIN))
          .allMatch(message -> message.length() <= 1000);
      assertThat(autoscaler.health().toString()).contains("brake").doesNotContainPattern(NOT_PLAIN);
      assertThat(registry.get("nodekeel.group.size").gauge().getId().getTag("group"))
          .startsWith("x leader: forged")
          .doesNotContainPattern(NOT_PLAIN);
      Map<?, ?> status =
          client.getKubernetesSerialization().unmarshal(PLANE.status(name), Map.class);
      assertThat(status.get("leader")).isNotEqualTo("forged");
      assertThat(status.toString())
          .contains("x leader: forged", "default/hostile")
          .doesNotContainPattern(NOT_PLAIN)
          .hasSizeLessThan(10_000);
    }
  }

  private void create(HasMetadata... objects) {
    Stream.of(objects).forEach(object -> created.add(client.resource(object).create()));
  }

  private void pend(GenericKubernetesResource... pods) {
    create(pods);
    for (GenericKubernetesResource pod : pods) {
      Manifests.setStatus(client, Manifests.with(pod, UNSCHEDULABLE));
    }
  }

  /** The names of this test's objects that have an event with the reason. */
  private List<String> subjectsOf(String reason) {
    Set<String> uids =
        created.stream().map(object -> object.getMetadata().getUid()).collect(toImmutableSet());
    return events().stream()
        .filter(event -> event.getReason().equals(reason))
        .map(Event::getInvolvedObject)
        .filter(subject -> uids.contains(subject.getUid()))
        .map(ObjectReference::getName)
        .toList();
  }

  private List<Event> events() {
    return client
        .v1()
        .events()
        .inAnyNamespace()
        .withField("reportingComponent", "nodekeel")
        .list()
        .getItems();
  }
}
