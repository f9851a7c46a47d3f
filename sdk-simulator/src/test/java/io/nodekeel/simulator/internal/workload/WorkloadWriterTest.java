package io.nodekeel.simulator.internal.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.cluster.Toleration;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.simulator.internal.workload.WorkloadWriter.JobRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;

class WorkloadWriterTest {
  @Property(seed = "1", tries = 200)
  void jobsReadBackTheSame(@ForAll("jobs") List<JobRow> rows) throws IOException {
    StringBuilder text = new StringBuilder();
    WorkloadWriter.writeJobs(rows, text);

    assertThat(read(text, JobsFile::read)).isEqualTo(Lists.transform(rows, JobRow::job));
    assertNoFormula(text);
  }

  @Property(seed = "2", tries = 200)
  void groupsReadBackTheSame(@ForAll("groups") List<GroupSpec> groups) throws IOException {
    StringBuilder text = new StringBuilder();
    WorkloadWriter.writeGroups(groups, text);

    assertThat(read(text, GroupsFile::read)).isEqualTo(groups);
    assertNoFormula(text);
  }

  @Example
  void aJobsMemoryIsRoundedUp() throws IOException {
    StringBuilder text = new StringBuilder();
    WorkloadWriter.writeJobs(List.of(row(GpuRequest.NONE, "T4")), text);

    assertThat(read(text, JobsFile::read).get(0).shape().requests())
        .isEqualTo(Resources.ofMib(1, 1));
  }

  @Example
  void whatAColumnCannotSayIsRefused() {
    for (JobRow row :
        List.of(
            row(GpuRequest.memoryMib(100), "T4"),
            row(GpuRequest.fraction(0.5).onDevices(2), "T4"),
            row(GpuRequest.NONE, "T4|A10"))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> WorkloadWriter.writeJobs(List.of(row), new StringBuilder()))
          .withMessageContaining("cannot");
    }
  }

  @Provide
  Arbitrary<List<JobRow>> jobs() {
    Arbitrary<GpuRequest> gpus =
        Arbitraries.oneOf(
            Arbitraries.integers().between(0, 4096).map(GpuRequest::whole),
            Arbitraries.integers().between(1, 999_999_999).map(n -> GpuRequest.fraction(n / 1e9)));
    Arbitrary<Toleration> toleration =
        Combinators.combine(
                Arbitraries.oneOf(
                    Arbitraries.just(Toleration.ALL),
                    words().map(Toleration::exists),
                    Combinators.combine(words(), words()).as(Toleration::equal)),
                Arbitraries.of(Taint.Effect.class).optional())
            .as((open, effect) -> effect.map(open::withEffect).orElse(open));
    Arbitrary<PodShape> shapes =
        Combinators.combine(resources(), gpus, toleration.list().ofMaxSize(3))
            .as((size, gpu, tolerations) -> PodShape.of(size, gpu).withTolerations(tolerations));
    return Combinators.combine(
            names().list().ofSize(2),
            times().list().ofSize(2),
            Arbitraries.integers().between(1, 100_000),
            shapes,
            Arbitraries.integers(),
            Arbitraries.of(true, false).list().ofSize(4),
            words().list().ofMaxSize(3),
            labels())
        .as(
            (names, times, replicas, shape, priority, flags, models, labels) ->
                new JobRow(
                    new Job(
                        names.get(0),
                        names.get(1),
                        times.get(0),
                        times.get(1),
                        replicas,
                        shape.withSelector(selector(models, labels)),
                        flags.get(0),
                        priority,
                        flags.get(1),
                        flags.get(2)
                            ? Pod.Spot.ALLOWED
                            : flags.get(1) ? Pod.Spot.UNSTATED : Pod.Spot.FORBIDDEN,
                        flags.get(3)),
                    models,
                    labels))
        .list()
        .uniqueElements(row -> row.job().name())
        .ofMaxSize(5);
  }

  @Provide
  Arbitrary<List<GroupSpec>> groups() {
    Arbitrary<Taint> taints =
        Combinators.combine(words(), words(), Arbitraries.of(Taint.Effect.class)).as(Taint::new);
    Arbitrary<NodeShape> shapes =
        Combinators.combine(
                resources(),
                Arbitraries.integers().between(1, 4096).list().ofSize(3),
                labels(),
                words(),
                taints.list().ofMaxSize(3))
            .as(
                (size, counts, labels, model, list) ->
                    NodeShape.builder(size)
                        .gpus(counts.get(0))
                        .maxPods(counts.get(1))
                        .gpuMemoryMib(counts.get(2))
                        .labels(labels)
                        .label(NodeLabels.GPU_MODEL, model)
                        .taints(list)
                        .build());
    return Combinators.combine(
            names(),
            shapes,
            Arbitraries.integers().between(0, 1000),
            Arbitraries.integers().between(0, 10_000_000),
            Arbitraries.of(1e3, 1e7, 7.0),
            times(),
            Arbitraries.of(CapacityType.class))
        .as(
            (name, shape, min, price, divisor, boot, type) ->
                new GroupSpec(
                    name,
                    shape.toBuilder().label(NodeLabels.NODE_GROUP, name).build(),
                    min,
                    min * 2,
                    OptionalDouble.of(price / divisor),
                    boot,
                    type))
        .list()
        .uniqueElements(GroupSpec::name)
        .ofMinSize(1)
        .ofMaxSize(5);
  }

  private static NodeSelector selector(List<String> models, Map<String, String> labels) {
    List<LabelRequirement> all = new ArrayList<>();
    if (!models.isEmpty()) {
      all.add(LabelRequirement.in(NodeLabels.GPU_MODEL, models.toArray(String[]::new)));
    }
    labels.forEach((key, value) -> all.add(LabelRequirement.in(key, value)));
    return NodeSelector.allOf(all);
  }

  private static Arbitrary<String> names() {
    return Arbitraries.strings()
        .withChars("a1=+-@'\",;| #\\\u00e9\uFF1D")
        .ofMaxLength(6)
        .map(String::strip)
        .filter(name -> !name.isEmpty());
  }

  private static Arbitrary<String> words() {
    return Arbitraries.strings().withChars("aB1./-_").ofMinLength(1).ofMaxLength(6);
  }

  private static Arbitrary<Map<String, String>> labels() {
    return Arbitraries.maps(words(), words()).ofMaxSize(3);
  }

  private static Arbitrary<Duration> times() {
    return Arbitraries.longs().between(0, 315_360_000_000L).map(Duration::ofMillis);
  }

  private static Arbitrary<Resources> resources() {
    Arbitrary<Long> amounts = Arbitraries.longs().between(0, 1L << 30);
    return Combinators.combine(amounts, amounts).as(Resources::ofMib);
  }

  private static JobRow row(GpuRequest gpus, String model) {
    PodShape shape = PodShape.of(Resources.of(1, 1), gpus);
    return new JobRow(
        Job.of("a", Duration.ZERO, Duration.ZERO, 1, shape, true), List.of(model), Map.of());
  }

  private static void assertNoFormula(CharSequence text) throws IOException {
    try (CSVParser parser = CSVParser.parse(text.toString(), CSVFormat.RFC4180)) {
      assertThat(parser.stream().flatMap(record -> record.stream()))
          .noneMatch(cell -> cell.matches("[-+=@].*") && !cell.matches("-\\d+"));
    }
  }

  private static <T> T read(CharSequence text, Function<Path, T> reader) throws IOException {
    Path file = Files.createTempFile("workload", ".csv");
    try {
      return reader.apply(Files.writeString(file, text));
    } finally {
      Files.delete(file);
    }
  }
}
