package io.nodekeel.kubernetes.internal.parse;

import static io.nodekeel.kubernetes.fixtures.Manifests.UNSCHEDULABLE;
import static io.nodekeel.kubernetes.fixtures.Manifests.node;
import static io.nodekeel.kubernetes.fixtures.Manifests.on;
import static io.nodekeel.kubernetes.fixtures.Manifests.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Quantity;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.fixtures.Scene;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.constraints.ResourceAmounts;
import io.nodekeel.kubernetes.internal.objects.Annotations;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

/** Quantities and annotations are read exactly, or cost their own object a notice. */
class ParserPropertiesTest {
  private static final String KAI = "spec: {schedulerName: kai-scheduler}";
  private static final BigInteger LARGEST = BigInteger.valueOf(Long.MAX_VALUE);

  @Property(seed = "1", tries = 500)
  void aQuantityIsExactOrOverflows(
      @ForAll @LongRange(min = 0, max = 1L << 40) long number,
      @ForAll @IntRange(min = 0, max = 6) int power,
      @ForAll boolean binary) {
    String suffix =
        power == 0 ? "" : (binary ? "KMGTPE" : "kMGTPE").charAt(power - 1) + (binary ? "i" : "");
    BigInteger exact =
        BigInteger.valueOf(binary ? 1024 : 1000).pow(power).multiply(BigInteger.valueOf(number));
    ResourceAmounts amounts = ResourceAmounts.of(Map.of("memory", new Quantity(number + suffix)));

    if (exact.compareTo(LARGEST) < 0) {
      assertThat(amounts.resources().memoryBytes()).isEqualTo(exact.longValueExact());
    } else {
      assertThatThrownBy(amounts::resources).hasMessage("the amount of memory overflows");
    }
  }

  @Property(seed = "2", tries = 300)
  void cpuIsSummedBeforeItIsRoundedUp(
      @ForAll @IntRange(min = 0, max = 99_999) int micros,
      @ForAll @IntRange(min = 0, max = 99_999) int more) {
    ResourceAmounts sum = ResourceAmounts.of(Map.of("cpu", new Quantity(micros + "u")));

    sum.add(ResourceAmounts.of(Map.of("cpu", new Quantity(more + "e-6"))));

    assertThat(sum.resources().cpuMillis()).isEqualTo((micros + more + 999) / 1000);
  }

  @Property(seed = "3", tries = 300)
  void aDelayIsTheSumOfItsParts(
      @ForAll @IntRange(min = 0, max = 9999) int hours,
      @ForAll @IntRange(min = 0, max = 9999) int millis) {
    GenericKubernetesResource pod = pod("p", UNSCHEDULABLE);
    pod.getMetadata()
        .setAnnotations(Map.of(Annotations.SCALE_UP_DELAY, hours + "h" + millis + "ms"));

    assertThat(new Scene().put(pod).pod("p").scaleUpDelay())
        .isEqualTo(Duration.ofHours(hours).plusMillis(millis));
  }

  @Property(seed = "4", tries = 1500)
  void noAnnotationCostsMoreThanItsOwnPod(
      @ForAll("annotations") String key, @ForAll("values") String value, @ForAll boolean bound) {
    GenericKubernetesResource pod = pod("p", KAI, bound ? on("n") : UNSCHEDULABLE);
    pod.getMetadata().setAnnotations(Map.of(key, value));

    assertContained(pod, bound);
  }

  @Property(seed = "5", tries = 1000)
  void noQuantityCostsMoreThanItsOwnPod(
      @ForAll("resources") String resource, @ForAll("values") String value, @ForAll boolean bound) {
    GenericKubernetesResource pod = pod("p", bound ? on("n") : UNSCHEDULABLE);
    pod.<Map<String, Object>>get("spec")
        .put(
            "containers",
            List.of(Map.of("name", "a", "resources", Map.of("limits", Map.of(resource, value)))));

    assertContained(pod, bound);
  }

  private static void assertContained(GenericKubernetesResource odd, boolean bound) {
    Scene scene = new Scene().put(node("n"), pod("other", on("n")), odd);

    assertThat(scene.pod("other").mobility()).isEqualTo(Pod.Mobility.MOVABLE);
    assertThat(scene.node("n").pods()).hasSize(bound ? 2 : 1);
    assertThat(scene.warnings)
        .allSatisfy(
            warning -> {
              assertThat(warning.subject().getName()).isEqualTo("p");
              assertThat(warning.message()).doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Zl}]");
            });
    if (bound && scene.warnings.stream().anyMatch(ParserPropertiesTest::bearsOnRunningPods)) {
      assertThat(scene.pod("p").mobility()).isEqualTo(Pod.Mobility.PROTECTED);
    }
  }

  private static boolean bearsOnRunningPods(ObjectWarning warning) {
    return !warning.message().contains(Annotations.SCALE_UP_DELAY);
  }

  @Provide
  Arbitrary<String> annotations() {
    return Arbitraries.of(
        "gpu-fraction",
        "gpu-memory",
        "gpu-fraction-num-devices",
        "pod-group-name",
        Annotations.SAFE_TO_EVICT,
        Annotations.SAFE_LOCAL_VOLUMES,
        Annotations.SCALE_UP_DELAY,
        Annotations.DO_NOT_DISRUPT,
        Annotations.GANG_TOPOLOGY,
        Annotations.SPOT);
  }

  @Provide
  Arbitrary<String> resources() {
    return Arbitraries.of("cpu", "memory", "nvidia.com/gpu", "ephemeral-storage");
  }

  /** Any text, and text that is nearly a number, a quantity or a duration. */
  @Provide
  Arbitrary<String> values() {
    return Arbitraries.oneOf(
        Arbitraries.strings().ofMaxLength(12),
        Arbitraries.of(
                "",
                "-",
                ".",
                "0",
                "1",
                "9999999999",
                "e",
                "E",
                "Ei",
                "m",
                "h",
                "NaN",
                "true",
                ",",
                "\n")
            .list()
            .ofMaxSize(4)
            .map(parts -> String.join("", parts)));
  }
}
