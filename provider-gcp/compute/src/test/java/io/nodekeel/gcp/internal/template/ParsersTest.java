package io.nodekeel.gcp.internal.template;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.compute.v1.InstanceProperties;
import com.google.common.base.Joiner;
import io.nodekeel.gcp.internal.api.ProviderId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class ParsersTest {
  private static final Machine MACHINE = new Machine(8, 32_768, false, List.of(), 0);

  @Provide
  Arbitrary<String> words() {
    return Arbitraries.strings()
        .withCharRange('a', 'z')
        .withChars("0189./-")
        .ofMinLength(1)
        .ofMaxLength(12);
  }

  @Provide
  Arbitrary<Map<String, String>> labels() {
    return Arbitraries.maps(words(), words()).ofMaxSize(5);
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of(
            "AUTOSCALER_ENV_VARS: ",
            "NODE_TAINTS: ",
            "\n",
            "node_labels=",
            "kube_reserved=",
            "evictionHard=",
            "extended_resources=",
            "ephemeral_storage_local_ssd_count=",
            "cpu=",
            "memory.available=",
            "nvidia.com/gpu=",
            "SECRET",
            "9999999999",
            "Ei",
            "e99",
            "%",
            "-",
            ";",
            ",",
            "=",
            ":",
            "[",
            "{",
            "'",
            "*a",
            "!!")
        .list()
        .ofMaxSize(8)
        .map(parts -> String.join("", parts))
        .flatMap(text -> Arbitraries.of(text, "AUTOSCALER_ENV_VARS: " + text));
  }

  @Property(seed = "1", tries = 200)
  void labelsSurviveKubeEnv(@ForAll("labels") Map<String, String> labels, @ForAll boolean quoted) {
    String list = Joiner.on(", ").withKeyValueSeparator("=").join(labels);

    KubeEnv env =
        KubeEnv.parse(
            "AUTOSCALER_ENV_VARS: os=linux;node_labels=" + (quoted ? "\"" + list + "\"" : list));

    assertThat(env.labels()).isEqualTo(labels);
  }

  @Property(seed = "2", tries = 1500)
  void anyKubeEnvGivesAShapeOrAnErrorThatQuotesNothing(@ForAll("jumbles") String text) {
    InstanceProperties.Builder template = InstanceProperties.newBuilder();
    template.getMetadataBuilder().addItemsBuilder().setKey("kube-env").setValue(text);
    try {
      assertThat(Shapes.of(template.build(), MACHINE, "r", List.of()).allocatable().cpuMillis())
          .isBetween(0L, 8000L);
    } catch (IllegalArgumentException e) {
      assertThat(e).hasNoCause().message().isNotBlank().doesNotContain("SECRET");
    }
  }

  @Example
  void keysThatAreEmptyOrNotTextDoNoHarm() {
    assertThat(KubeEnv.parse("NODE_TAINTS:\nPORT: 443\nNODE_LABELS: a=b").labels())
        .containsOnlyKeys("a");
  }

  @Property(seed = "3", tries = 200)
  void quantitiesScaleBySuffix(@ForAll @IntRange(max = 1_000_000) int number) {
    assertThat(Amounts.units(number + "Mi")).isEqualTo((long) number << 20);
    assertThat(Amounts.units(number + "G"))
        .isEqualTo(Amounts.units(number + "e9"))
        .isEqualTo(number * 1_000_000_000L);
    assertThat(Amounts.thousandths(number + "m")).isEqualTo(number);
    assertThat(Amounts.thousandths(number + ".5")).isEqualTo(number * 1000L + 500);
  }

  @Property(seed = "4", tries = 200)
  void customTypesSayTheirSize(
      @ForAll @IntRange(min = 1, max = 416) int cpus,
      @ForAll @IntRange(min = 256, max = 9_000_000) int mib) {
    for (String form : List.of("custom-%d-%d", "n2d-custom-%d-%d", "n2-custom-%d-%d-ext")) {
      assertThat(Machine.parseCustom(String.format(Locale.ROOT, form, cpus, mib)))
          .contains(new Machine(cpus, mib, false, List.of(), 0));
    }
    assertThat(Machine.parseCustom("e2-custom-small-" + mib).map(Machine::cpus)).contains(2);
    assertThat(Machine.parseCustom("n2-custom-small-" + mib)).isEmpty();
    assertThat(Machine.parseCustom("n2-standard-" + cpus)).isEmpty();
    assertThat(Machine.parseCustom("custom-" + cpus + "-" + mib + "0000000000")).isEmpty();
  }

  @Property(seed = "5", tries = 200)
  void providerIdsSurviveBothSpellings(
      @ForAll("words") String project,
      @ForAll @AlphaChars @StringLength(min = 1, max = 63) String name) {
    ProviderId id = new ProviderId("example.com:" + project.replace("/", ""), "us-east4-c", name);

    assertThat(ProviderId.parse(id.toString())).contains(id);
    assertThat(
            ProviderId.ofLink(
                "https://www.googleapis.com/compute/v1/projects/" + id.project() + "/" + id.link()))
        .contains(id);
    assertThat(ProviderId.parse(id + "/" + name)).isEmpty();
    assertThat(ProviderId.parse(id.toString().replace("gce:", "aws:"))).isEmpty();
    assertThat(ProviderId.ofLink(name)).isEmpty();
  }
}
