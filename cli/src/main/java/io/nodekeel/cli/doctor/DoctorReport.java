package io.nodekeel.cli.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.output.PlainText;
import java.io.PrintWriter;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads a provider's groups, runs its checks, and prints what they find. */
final class DoctorReport {
  private static final Setting<Boolean> MANAGED = Setting.flag("managed", "").withDefault("true");

  private final Settings settings;
  private final PrintWriter out;

  DoctorReport(Settings settings, PrintWriter out) {
    this.settings = settings;
    this.out = out;
  }

  /** Whether there are groups to manage, all of them can be read, and no check finds an error. */
  boolean examine(CloudProvider provider) {
    List<NodeGroup> groups;
    try {
      groups = provider.nodeGroups();
    } catch (CloudException | RuntimeException e) {
      out.println("FAILED: the node groups cannot be listed (" + causeOf(e) + ").");
      return false;
    }
    Set<String> skipped = new HashSet<>();
    int managed = 0;
    int failed = 0;
    for (NodeGroup group : groups) {
      out.println(PlainText.line(group.id()));
      if (isManaged(group)) {
        managed++;
        failed += examine(group) ? 0 : 1;
      } else {
        skipped.add(group.id());
        line("skipped", "it has 'managed: false'");
      }
      out.println();
    }
    List<Finding> findings = diagnose(provider, skipped);
    print(findings);
    long errors = count(findings, Finding.Level.ERROR);
    if (managed == 0) {
      out.println("FAILED: the cloud answers, but no node group is opted in.");
    } else if (failed > 0) {
      out.println("FAILED: " + failed + " of " + managed + " node groups cannot be used.");
    } else if (errors > 0) {
      out.println("FAILED: " + errors + " of " + findings.size() + " checks found an error.");
    } else {
      out.println("OK: read " + counted(managed, "node group") + ". " + summary(findings));
    }
    return managed > 0 && failed == 0 && errors == 0;
  }

  /** The provider's findings, without those about groups that the engine would leave alone. */
  private static List<Finding> diagnose(CloudProvider provider, Set<String> skipped) {
    try {
      return provider.diagnose().stream()
          .filter(
              finding ->
                  Splitter.on(' ').splitToStream(finding.subject()).noneMatch(skipped::contains))
          .toList();
    } catch (CloudException | RuntimeException e) {
      return List.of(
          Finding.of(
              Finding.Level.ERROR,
              "the provider's checks",
              "they could not be run (" + causeOf(e) + ")"));
    }
  }

  private void print(List<Finding> findings) {
    if (findings.isEmpty()) {
      return;
    }
    out.println("Checks");
    for (Finding finding : findings) {
      line(
          finding.level() == Finding.Level.ERROR ? "FAILED" : words(finding.level()),
          finding.subject() + ": " + finding.message());
    }
    out.println();
  }

  private static String summary(List<Finding> findings) {
    if (findings.isEmpty()) {
      return "Permission to make changes was not tested.";
    }
    long warnings = count(findings, Finding.Level.WARNING);
    return "Made "
        + counted(findings.size(), "check")
        + ", with "
        + (warnings == 0 ? "no warning" : counted(warnings, "warning"))
        + ".";
  }

  private static long count(List<Finding> findings, Finding.Level level) {
    return findings.stream().filter(finding -> finding.level() == level).count();
  }

  private static String counted(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  private boolean examine(NodeGroup group) {
    GroupState state;
    try {
      state = requireNonNull(group.refresh());
    } catch (CloudException | RuntimeException e) {
      line("FAILED", causeOf(e));
      return false;
    }
    line("size", state.targetSize() + ", within " + state.minSize() + ".." + state.maxSize());
    line("instances", census(state.instances()));
    state
        .template()
        .ifPresentOrElse(
            this::describe,
            () ->
                line(
                    "node",
                    "unknown, so the group cannot grow until one of its nodes has been seen"));
    line(
        "price",
        (state.pricePerHour().isPresent()
                ? Figures.amount(state.pricePerHour().getAsDouble()) + " an hour, "
                : "unknown, ")
            + words(state.capacityType()));
    line(
        "traits",
        Stream.of(GroupState.Trait.values())
            .filter(state::has)
            .map(DoctorReport::words)
            .collect(joining(", ")));
    state
        .instances()
        .forEach(
            instance ->
                instance
                    .error()
                    .ifPresent(
                        error ->
                            line(
                                "warning", instance.providerId() + " has failed (" + error + ")")));
    state
        .growthFailure()
        .ifPresent(
            failure ->
                line(
                    "warning",
                    "growth failed at " + failure.occurredAt() + " (" + failure.error() + ")"));
    state.growthPause().ifPresent(cause -> line("warning", "it cannot grow for now: " + cause));
    state.shrinkPause().ifPresent(cause -> line("warning", "it cannot shrink for now: " + cause));
    return true;
  }

  private void describe(NodeShape template) {
    line("node", template + ", " + template.maxPods() + " pods");
    line("GPU memory", template.gpuMemoryMib() == 0 ? "" : template.gpuMemoryMib() + " MiB each");
    new TreeMap<>(template.labels()).forEach((key, value) -> line("label", key + "=" + value));
    template.taints().forEach(taint -> line("taint", taint.toString()));
  }

  private boolean isManaged(NodeGroup group) {
    return settings
        .section("group-defaults")
        .overriddenBy(settings.section("groups." + group.id()))
        .get(MANAGED);
  }

  private void line(String heading, String text) {
    if (!text.isEmpty()) {
      out.println("  " + Strings.padEnd(heading, 12, ' ') + PlainText.line(text));
    }
  }

  private static String census(List<Instance> instances) {
    Map<Instance.State, Integer> counts = new EnumMap<>(Instance.State.class);
    instances.forEach(instance -> counts.merge(instance.state(), 1, Integer::sum));
    return counts.isEmpty()
        ? "none"
        : counts.entrySet().stream()
            .map(count -> count.getValue() + " " + words(count.getKey()))
            .collect(joining(", "));
  }

  /** Shows only a {@link CloudException}'s message, since any other may contain a secret. */
  private static String causeOf(Exception e) {
    return e instanceof CloudException cloud
        ? cloud.error().toString()
        : "the provider threw "
            + e.getClass().getName()
            + Stream.of(e.getStackTrace()).findFirst().map(at -> " at " + at).orElse("");
  }

  private static String words(Enum<?> constant) {
    return Ascii.toLowerCase(constant.name()).replace('_', ' ');
  }
}
