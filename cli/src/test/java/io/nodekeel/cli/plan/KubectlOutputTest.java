package io.nodekeel.cli.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.Resources;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.manifest.Inputs;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files that kubectl wrote, whole and cut short. */
class KubectlOutputTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "kubectl-ports.yaml, shop/api",
    "kubectl-ports.json, shop/api",
    "kubectl-line-separator.yaml, default/lsemoji"
  })
  void itsPodGetsANode(String sample, String pod) throws IOException {
    JsonNode plan = plan(write("dump", text(sample))).json();

    assertThat(plan.get("increases")).hasToString("{\"cpu\":1}");
    assertThat(plan.get("placed").findValuesAsText("job")).containsExactly(pod);
    assertThat(plan.get("warnings").toString()).doesNotContain("malformed");
  }

  @Test
  void aListInYamlIsRefusedWhereverItsItemsAreCut() throws IOException {
    String whole = text("kubectl-ports.yaml");

    for (int end = "apiVersion: v1\nitems:".length(); end < whole.indexOf("List\n"); end++) {
      assertThat(failuresOf(whole.substring(0, end)))
          .as(whole.substring(0, end))
          .singleElement()
          .asString()
          .matches("<stdin>:\\d+:\\d+: error: the List is cut short.*");
    }
  }

  @Test
  void aListInJsonIsRefusedWhereverItIsCut() throws IOException {
    String whole = text("kubectl-ports.json").strip();

    for (int end = 1; end < whole.length(); end += 7) {
      assertThat(failuresOf(whole.substring(0, end))).as(whole.substring(0, end)).hasSize(1);
    }
  }

  @Test
  void noPlanIsMadeFromAPartOfADump() throws IOException {
    String whole = text("kubectl-ports.yaml");
    String cut = whole.substring(0, whole.indexOf("- apiVersion: apps/v1"));

    assertRefused(plan(write("cut", cut)), "cut:53:1: error: the List is cut short");
    assertRefused(plan(write("cut", cut + "---\n" + whole)), "the List is cut short");
    assertRefused(plan(write("page", whole + "  continue: eyJ2\n")), "one page of several");
    assertRefused(plan(write("page", whole + "  remainingItemCount: 7\n")), "one page of several");
    assertRefused(plan(write("whole", whole), write("nodes", "")), "nodes: there is nothing in it");
  }

  @Test
  void anEmptyListAndAnEmptyContinueTokenAreWhole() throws IOException {
    Run run =
        plan(
            write("whole", text("kubectl-ports.yaml") + "  continue: \"\"\n"),
            write("none", "apiVersion: v1\nitems: []\nkind: List\n"));

    assertThat(run.json().get("increases")).hasToString("{\"cpu\":1}");
  }

  private static List<String> failuresOf(String dump) {
    return Inputs.ofDump(new ByteArrayInputStream(dump.getBytes(UTF_8)), List.of("-"), 1, it -> {})
        .failures();
  }

  private static void assertRefused(Run run, String words) {
    assertThat(run.err()).contains(words);
    assertThat(run.out()).isEmpty();
    assertThat(run.status()).isEqualTo(2);
  }

  private Run plan(Path... dumps) throws IOException {
    Path groups =
        write("groups.csv", Resources.toString(Run.class.getResource("groups.csv"), UTF_8));
    List<Object> arguments = new ArrayList<>(List.of("plan", "--output=json", "--groups", groups));
    for (Path dump : dumps) {
      arguments.add("--cluster=" + dump);
    }
    return Run.of(arguments.toArray());
  }

  private static String text(String sample) throws IOException {
    return Resources.toString(KubectlOutputTest.class.getResource(sample), UTF_8);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
