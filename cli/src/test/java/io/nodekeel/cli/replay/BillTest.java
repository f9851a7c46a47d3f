package io.nodekeel.cli.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.policy.ScalingPolicyFactory;
import io.nodekeel.cli.Run;
import io.nodekeel.cli.output.Figures;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who pays for what in a replay, beside a recording's nodes and under other settings. */
class BillTest {
  private static final String NODES = "name,group,from_s,until_s,price_per_hour\n";

  @TempDir Path folder;
  private Path report;

  /** A policy of a third party, which is the default one under another name. */
  public static final class Plugin implements ScalingPolicyFactory {
    @Override
    public String name() {
      return "mine";
    }

    @Override
    public List<Setting<?>> settings() {
      return List.of(Setting.text("colour", "Shown."), Setting.secret("token", "Never shown."));
    }

    @Override
    public ScalingPolicy create(ScalingPolicyFactory.Context context) {
      return (snapshot, pass) ->
          snapshot.cluster().pendingPods().stream()
                  .allMatch(pod -> pod.labels().containsKey("unfunded"))
              ? ScalingPlan.EMPTY
              : context.defaultPolicy().plan(snapshot, pass);
    }
  }

  @BeforeEach
  void writeWorkload() throws IOException {
    report = folder.resolve("report.html");
    write(
        "jobs.csv",
        """
        name,queue,submit_s,duration_s,replicas,cpu_milli,memory_mib,gpus,gpu_models,movable,namespace
        train,research,0,7200,2,8000,32768,2,T4,false,ml
        serve,,0,3600,1,4000,16384,1,L4,true,<b>web
        """);
    write(
        "groups.csv",
        """
        name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s,capacity_type
        t4,8000,32768,2,T4,110,0,9,4,360,on-demand
        l4,8000,32768,2,L4,110,0,9,2,360,spot
        """);
  }

  @Test
  void podsPayForWhatTheyRequestAndTheRestIsIdle() throws Exception {
    JsonNode json = Run.on(folder, "replay", "--output", "json", "--report", report).json();

    assertThat(json.get("costByQueue")).hasToString("{\"\":1,\"research\":16}");
    assertThat(json.get("costByNamespace")).hasToString("{\"<b>web\":1,\"ml\":16}");
    assertThat(json.get("idleCost").asDouble())
        .isCloseTo(json.get("cost").asDouble() - 17, within(1e-3))
        .isGreaterThan(1);
    assertThat(json.get("spotCost")).isEqualTo(json.at("/groups/1/cost"));
    WebPage page = new WebPage(report);
    assertThat(page.texts("//table[@id='queues']/tbody//th"))
        .containsExactly("research", "(none)", "(idle)");
    assertThat(page.row("<b>web")).containsOnly("1.00");
    assertThat(page.row("Idle cost").get(0))
        .isEqualTo(Figures.amount(json.get("idleCost").asDouble()));
    assertThat(Double.parseDouble(page.row("Spot share of cost").get(0).replace("%", "")))
        .isCloseTo(
            100 * json.get("spotCost").asDouble() / json.get("cost").asDouble(), within(0.06));
    assertThat(Run.on(folder, "replay").succeeded())
        .containsPattern("research +16.00")
        .containsPattern("ml +16.00");
  }

  @Test
  void theRecordedNodesAreBilledFromTheirOrderAndShownWithTheNotes() throws Exception {
    Path nodes = write("nodes.csv", NODES + "a,t4,0,36000,\nb,l4,3960,7200,3\nb,l4,7560,10800,\n");
    Path notes = write("notes.txt", "Recorded from Monday.\n\n<script>Pods were left out.\n");

    JsonNode json =
        Run.on(
                folder,
                "replay",
                "--nodes",
                nodes,
                "--notes",
                notes,
                "--report",
                report,
                "--output",
                "json")
            .json();

    assertThat(json.get("recordedCost").asDouble()).isEqualTo(10 * 4 + 3 + 2);
    WebPage page = new WebPage(report);
    double cost = json.get("cost").asDouble();
    assertThat(page.row("All groups")).startsWith("45.00", Figures.amount(cost));
    assertThat(page.texts("//p[@class='verdict']"))
        .contains(
            String.format(
                Locale.ROOT,
                "Against the recorded nodes, default costs %.1f%% less.",
                100 - cost / 0.45));
    assertThat(page.texts("//p[@class='caveat']"))
        .containsExactly("Recorded from Monday.", "<script>Pods were left out.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a,t5,0,1,|2:2: group 't5': the groups file has no such group",
        "a,t4,9,1,|2:4: until_s '1': it is before from_s",
        "a,t4,0,9,\\na,t4,5,20,|3:1: name 'a': line 2 has the same node",
        "''|there is no node"
      })
  void aBadNodesFileIsRefused(String rows, String words) throws IOException {
    assertRefused(words, "--nodes", write("nodes.csv", NODES + rows.replace("\\n", "\n")));
  }

  @Test
  void settingsFilesAreComparedSideBySide() throws Exception {
    Path eager =
        write("eager.yaml", "group-defaults: {unneeded-time: 1m}\ngroups: {t4: {priority: 2}}");
    Path capped =
        write(
            "capped.yaml",
            "limits: {max-cost-per-hour: 8}\nprovider: {name: nebius, iam-token: hunter2hunter2}");

    JsonNode json =
        Run.on(
                folder,
                "replay",
                "--compare",
                eager,
                "--compare",
                capped,
                "--output",
                "json",
                "--report",
                report)
            .json();

    JsonNode alone = Run.on(folder, "replay", "--config", capped, "--output", "json").json();
    assertThat(json.at("/compared/capped.yaml")).isEqualTo(alone);
    assertThat(json.at("/compared/(defaults)/cost")).isEqualTo(json.get("cost"));
    assertThat(json.at("/compared/eager.yaml/cost").asDouble())
        .isLessThan(json.get("cost").asDouble());
    assertThat(alone.get("waitMaxSeconds").asDouble()).isGreaterThan(3600);
    WebPage page = new WebPage(report);
    assertThat(page.row("group-defaults.unneeded-time")).containsExactly("10m", "1m", "10m");
    assertThat(page.row("groups.t4.priority")).containsExactly("not set", "2", "not set");
    assertThat(page.row("limits.max-cost-per-hour")).containsExactly("not set", "not set", "8");
    assertThat(report).content().doesNotContain("hunter2", folder.toString());
    assertThat(Run.on(folder, "replay", "--config", eager, "--compare", capped).succeeded())
        .containsPattern("^ +eager.yaml +capped.yaml\\R");

    assertRefused("is called", "--config", eager, "--compare", eager);
    assertRefused("exclude each other", "--compare", eager, "--no-compare", "--report", report);
    assertRefused("would overwrite an input file", "--compare", eager, "--report", eager);
    assertRefused(
        "3 times at most",
        "--compare",
        eager,
        "--compare",
        eager,
        "--compare",
        eager,
        "--compare",
        eager);
  }

  @Test
  void aPlugInsPolicyPlansAndReplaysAndItsSecretIsNotShown() throws Exception {
    Files.createDirectories(folder.resolve("META-INF/services"));
    write("META-INF/services/" + ScalingPolicyFactory.class.getName(), Plugin.class.getName());
    Path config =
        write("mine.yaml", "policy: mine\npolicies: {mine: {colour: teal, token: hunter2hunter2}}");
    write(
        "jobs.csv",
        "name,queue,submit_s,duration_s,replicas,cpu_milli,memory_mib,gpus,gpu_models,movable,pod_labels\na,,0,60,1,1,1,1,,true,unfunded=yes\n");
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, usual)) {
      Thread.currentThread().setContextClassLoader(loader);
      assertThat(
              Run.on(folder, "plan", "--policy", "mine", "--output", "json")
                  .json()
                  .get("increases"))
          .isEmpty();
      Run.on(folder, "replay", "--config", config, "--report", report).succeeded();
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }

    WebPage page = new WebPage(report);
    assertThat(page.row("policy")).containsExactly("mine", "default", "classic", "classic-price");
    assertThat(page.row("Pods finished")).containsExactly("0", "1", "1", "1");
    assertThat(report).content().contains("teal").doesNotContain("hunter2");
  }

  private void assertRefused(String words, Object... options) {
    Run run = Run.on(folder, "replay", options);
    assertThat(run.err()).contains(words);
    assertThat(run.status()).isEqualTo(2);
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
