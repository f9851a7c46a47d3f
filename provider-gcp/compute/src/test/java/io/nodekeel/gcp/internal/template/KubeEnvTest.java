package io.nodekeel.gcp.internal.template;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.base.Joiner;
import io.nodekeel.api.cluster.Taint;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;

class KubeEnvTest {
  @Property(seed = "1", tries = 200)
  void taintsAndReservationsReadBackFromEitherPlace(
      @ForAll("taints") List<Taint> taints,
      @ForAll("pairs") Map<String, String> reserved,
      @ForAll FlowStyle style) {
    String taintList = Joiner.on(',').join(taints);
    String pairList = Joiner.on(',').withKeyValueSeparator('=').join(reserved);
    Dump yaml = new Dump(DumpSettings.builder().setDefaultFlowStyle(style).build());

    for (Map<String, String> entries :
        List.of(
            Map.of(
                "AUTOSCALER_ENV_VARS", "node_taints=" + taintList + ";kube_reserved=" + pairList),
            Map.of(
                "NODE_TAINTS",
                taintList,
                "KUBELET_TEST_ARGS",
                "--v=2 --kube-reserved=" + pairList + " --x"))) {
      KubeEnv env = KubeEnv.parse(yaml.dumpToString(entries).replace("\n", "\r\n"));

      assertThat(env.taints()).isEqualTo(taints);
      assertThat(env.reserved()).isEqualTo(reserved);
    }
  }

  @Example
  void deepNestingAndFloodsOfAliasesAreRefused() {
    for (String text :
        List.of("a: " + "[".repeat(100_000), "a: &a [1]\nb: [" + "*a,".repeat(99) + "]")) {
      assertThatIllegalArgumentException().isThrownBy(() -> KubeEnv.parse(text)).withNoCause();
    }
  }

  @Provide
  Arbitrary<List<Taint>> taints() {
    return Combinators.combine(words(), words(), Arbitraries.of(Taint.Effect.class))
        .as(Taint::new)
        .list()
        .ofMaxSize(6);
  }

  @Provide
  Arbitrary<Map<String, String>> pairs() {
    return Arbitraries.maps(words(), words()).ofMaxSize(4);
  }

  private static Arbitrary<String> words() {
    return Arbitraries.strings().withChars("aB1./-_").ofMinLength(1).ofMaxLength(12);
  }
}
