package io.nodekeel.simulator;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
import io.nodekeel.simulator.internal.workload.GroupSpec;
import io.nodekeel.simulator.internal.workload.GroupsFile;
import io.nodekeel.simulator.internal.workload.Job;
import io.nodekeel.simulator.internal.workload.JobsFile;
import io.nodekeel.simulator.internal.workload.QueuesFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class WorkloadFilesTest {
  private static final String JOB_HEADER =
      "name,queue,submit_s,duration_s,replicas,cpu_milli,memory_mib,gpus,gpu_models,movable";
  private static final String JOBS =
      JOB_HEADER + "\nsmall,,0,60,1,12000,1024,0.46,T4|A10,true\nbig,q,5,90,4,1000,2048,8,,false\n";
  private static final String GROUP_HEADER =
      "name,cpu_milli,memory_mib,gpus,gpu_model,max_pods,min,max,price_per_hour,boot_s";

  @TempDir Path folder;

  @Test
  void readsEveryColumnOfAJob() throws IOException {
    Job job =
        JobsFile.read(
                write(
                    JOB_HEADER
                        + ",priority,preemptible,node_selector,tolerations,spot,colocated\n"
                        + "a,q,1.5,60,2,500,1024,0.25,T4,yes,-3,false,team=x,gpu|k=v:NoExecute,true,false"))
            .get(0);

    PodShape shape =
        PodShape.of(Resources.ofMib(500, 1024), GpuRequest.fraction(0.25))
            .withSelector(
                NodeSelector.allOf(
                    List.of(
                        LabelRequirement.in(NodeLabels.GPU_MODEL, "T4"),
                        LabelRequirement.in("team", "x"))))
            .withTolerations(
                List.of(
                    Toleration.exists("gpu"),
                    Toleration.equal("k", "v").withEffect(Taint.Effect.NO_EXECUTE)));
    assertThat(job)
        .isEqualTo(
            new Job(
                "a",
                "q",
                Duration.ofMillis(1500),
                Duration.ofMinutes(1),
                2,
                shape,
                true,
                -3,
                false,
                Pod.Spot.ALLOWED,
                false));
  }

  @ParameterizedTest
  @CsvSource({"true, ALLOWED", "Never, FORBIDDEN", "false, UNSTATED", "'', UNSTATED"})
  void aJobOfOnePodSaysWhetherItMayHaveSpot(String cell, Pod.Spot expected) throws IOException {
    Job job = JobsFile.read(write(JOB_HEADER + ",spot\na,,0,60,1,500,1024,1,,true," + cell)).get(0);

    assertThat(job.pods(Instant.EPOCH, false).get(0).spot()).isEqualTo(expected);
  }

  @Test
  void anotherWordForSpotIsRefused() throws IOException {
    assertRefused(
        JobsFile::read,
        JOB_HEADER + ",spot\na,,0,60,1,500,1024,1,,true,maybe",
        "2:11: spot 'maybe': expected true, false or never");
  }

  @Test
  void readsEveryColumnOfAGroup() throws IOException {
    GroupSpec group =
        GroupsFile.read(
                write(
                    GROUP_HEADER
                        + ",labels,taints,gpu_memory_mib,capacity_type\ng,8000,1024,2,T4,50,1,3,11.072,240,zone=a,gpu=yes:NoSchedule,16000,Spot"))
            .get(0);

    NodeShape shape =
        NodeShape.builder(Resources.ofMib(8000, 1024))
            .gpus(2)
            .maxPods(50)
            .gpuMemoryMib(16000)
            .labels(Map.of("zone", "a", NodeLabels.GPU_MODEL, "T4", NodeLabels.NODE_GROUP, "g"))
            .taints(List.of(Taint.parse("gpu=yes:NoSchedule")))
            .build();
    assertThat(group)
        .isEqualTo(
            new GroupSpec(
                "g",
                shape,
                1,
                3,
                OptionalDouble.of(11.072),
                Duration.ofMinutes(4),
                CapacityType.SPOT));
  }

  static Stream<String> asPeopleSaveIt() {
    return Stream.of(
        "\uFEFF" + JOBS.replace("\n", "\r\n"),
        JOBS.replace('\n', '\r'),
        JOBS.replace(',', '\t'),
        "sep=;\n" + JOBS.replace(',', ';').replace("0.46", "0,46").replace("12000", "12.000"),
        JOBS.replace("12000", "\"12,000\""),
        JOBS.replace("12000", "1.2E+04").replace("2048", "2048.0").replace("true", "TRUE"),
        "Jobs of the week,,\n\n" + JOBS.replace("\nbig", "\n\n,,,\nbig"),
        JOBS.replace(",", " , ").replace("cpu_milli", "CPU Milli"),
        JOBS.replace("\n", ",note\n"),
        JOBS.replace("true\n", "true,\n"),
        "\"note, or\nremark\"," + JOBS.replace("\ns", "\n,s").replace("\nb", "\n,b"),
        "\"Week 12\" jobs\n" + JOBS,
        JOBS.replace("T4|A10", "T4;A10"),
        JOBS.replace("T4|A10", "\"T4, A10\"").replace("1024", "1.024E+003"));
  }

  @ParameterizedTest
  @MethodSource("asPeopleSaveIt")
  void theSameTableGivesTheSameJobs(String text) throws IOException {
    List<Job> expected = JobsFile.read(write(JOBS));

    assertThat(JobsFile.read(write(text))).hasSize(2).isEqualTo(expected);
  }

  @Test
  void readsUtf16() throws IOException {
    assertThat(JobsFile.read(Files.writeString(folder.resolve("wide.csv"), JOBS, UTF_16)))
        .isEqualTo(JobsFile.read(write(JOBS)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '`',
      textBlock =
          """
      a,,0,60,1,1,1,1.5,,true       # 4:8: gpus '1.5': expected a whole number, or below 1
      a,,0,60,1,1,1,NaN,,true       # 4:8: gpus 'NaN': expected a number
      a,,0,60,1,1,1,1e-12,,true     # 4:8: gpus '1e-12': a GPU fraction must be between
      a,,-1,60,1,1,1,1,,true        # 4:3: submit_s '-1': must be at least 0
      a,,1700000000,60,1,1,1,1,,no  # 4:3: submit_s '1700000000': must be at most
      a,,0,60,0,1,1,1,,true         # 4:5: replicas '0': must be at least 1
      a,,0,60,1e9,1,1,1,,true       # 4:5: replicas '1e9': must be at most 100000
      a,,0,60,1,0.5,1,1,,true       # 4:6: cpu_milli '0.5': expected a whole number
      a,,0,60,1,12.000,1,1,,true    # 4:6: cpu_milli '12.000': the point could mark thousands or decimals
      a,,0,60,1,1,4Gi,1,,true       # 4:7: memory_mib '4Gi': expected a number
      a,,0,60,1,1,1,1,,maybe        # 4:10: movable 'maybe': expected true or false
      a,,0,60,1,1,1,1               # 4:9: the row ends before the column gpu_models
      a,,0,60,1,1,1,1,,             # 4:10: movable: a value is needed
      a,,0,60,1,1,1,Infinity,,true  # 4:8: gpus 'Infinity': expected a number
      a,,0,1e999,1,1,1,1,,true      # 4:4: duration_s '1e999': must be at most
      a,,0,1e999999999,1,1,1,1,,no  # 4:4: duration_s '1e999999999': expected a number
      Total,,5,150,5,13000,,,,true  # 4:1: this row adds up those above it
      a,,0,60,1,1,1,0,5,,true       # 4:11: the row has more values than the header
      small,,0,60,1,1,1,1,,true     # 4:1: name 'small': line 2 has the same name
      "a,,0,60,1,1,1,1,,true        # 4:1: a quoted value in this row is not closed
      """)
  void aBadJobIsNamedByFileLineColumnAndCause(String row, String message) throws IOException {
    assertRefused(JobsFile::read, JOBS + row + "\n", message);
  }

  @Test
  void modelsThatRanTogetherAreRefused() throws IOException {
    assertRefused(
        JobsFile::read,
        JOBS.replace("T4|A10", "T4|A10;L4"),
        "2:9: gpu_models 'T4|A10;L4': join all");
  }

  @Test
  void aRowAboveTheHeaderIsNoTitle() throws IOException {
    assertRefused(
        JobsFile::read,
        "Jobs of week,12\nalpha,,0,60,1,1000,1024,1,,true\n" + JOBS,
        "2:1: this row stands above the header on line 3");
    // The second of two joined files has a further column, and so the better header.
    assertRefused(
        JobsFile::read,
        JOBS + JOB_HEADER + ",priority\nlate,,0,60,1,1000,1024,1,,true,5\n",
        "2:1: this row stands above the header on line 4");
  }

  @Test
  void linesAreCountedThroughTitlesBlanksAndLineBreaksInCells() throws IOException {
    assertRefused(
        JobsFile::read,
        "Title\n\n"
            + JOB_HEADER
            + ",note\n\na,,0,1,1,1,1,1,,no,\"two\nlines\"\nb,,x,1,1,1,1,1,,no\n",
        "7:3: submit_s");
  }

  @Test
  void aBadHeaderIsExplained() throws IOException {
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER + ",tiants\n",
        "1:11: unknown column 'tiants'; did you mean 'taints'?");
    assertRefused(JobsFile::read, GROUP_HEADER + "\n", "1:11: the header lacks queue, submit_s");
    assertRefused(JobsFile::read, "", "1:1: the file is empty");
    assertRefused(JobsFile::read, "a,,0,60,1,1,1,1,,true\n", "1:1: there is no header");
    assertRefused(
        JobsFile::read, JOBS.replace("replicas", "count"), "1:11: the header lacks replicas");
    assertRefused(JobsFile::read, JOB_HEADER + ",name\n", "1:11: there are two columns named name");
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER + ",taint\n",
        "1:11: unknown column 'taint'; did you mean 'taints'?");
  }

  @Test
  void aBadGroupIsExplained() throws IOException {
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER + "\ng,1,1,0,,9,5,3,1,1",
        "2:7: min '5': it is above max, 3");
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER + "\ng,1,1,0,,9,0,3,\"1,234\",1",
        "2:9: price_per_hour '1,234': the comma could mark");
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER + ",labels\ng,1,1,0,,9,0,3,1,1,zone",
        "2:11: labels 'zone': labels are written key=value");
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER + ",taints\ng,1,1,0,,9,0,3,1,1,a=b:Never",
        "2:11: taints 'a=b:Never': a taint's effect is");
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER + "\ng,1,1,0,,9,0,3,,1\nh,1,1,0,,9,0,3,2,1",
        "2:9: price_per_hour: other groups have prices");
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER + ",\ng,1,1,0,,9,0,3,2,5,60",
        "2:11: the row has more values");
    assertRefused(
        GroupsFile::read,
        GROUP_HEADER.replace(',', ';') + "\ng;1;1;0;;9;0;3;1;3,600",
        "2:10: boot_s '3,600': the comma could mark");
    assertRefused(GroupsFile::read, GROUP_HEADER + "\n", " there is no group");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
      taints # g,1,1,0,,9,0,3,1,1,a:NoExecute b:NoExecute     # a key or value cannot hold a space
      taints # g,1,1,0,,9,0,3,1,1,a=1:NoExecute|a=2:NoExecute # taint a is given twice
      labels # g,1,1,0,,9,0,3,1,1,a=1|a=2                     # label a is given twice
      labels # g,1,1,0,,9,0,3,1,1,nodekeel.io/node-group=h    # another column sets
      note   # g,1,1,1,T4|L4,9,0,3,1,1                        # a group has one model
      note   # g,1,1,1.5,T4,9,0,3,1,1                         # expected a whole number
      note   # g,1,1,0,,9,0,3,-1,1                            # must be at least 0
      note   # g,1,1,0,,9,0,3,$2,1                            # without a unit or currency sign
      note   # g,1,1,0,,9,0,3,2,5,60,                         # more values than the header
      """)
  void aGroupThatCouldBeMisreadIsRefused(String column, String row, String cause)
      throws IOException {
    Path file = write(GROUP_HEADER + "," + column + "\n" + row);

    assertThatThrownBy(() -> GroupsFile.read(file))
        .hasMessageStartingWith(file + ":2:")
        .hasMessageContaining(cause);
  }

  @Test
  void aRowOfTotalsOrAFootnoteIsNotAQueue() throws IOException {
    String queues = "name,parent,gpus\na,,1\nb,,2\n";
    assertRefused(QueuesFile::read, queues + "Total,,3", "4:1: this row adds up");
    assertRefused(QueuesFile::read, queues + "Exported on Monday", "4:3: the row ends before");

    assertThat(QueuesFile.read(write(queues + "total,,4"))).hasSize(3);
    assertThat(QueuesFile.read(write(queues.replace(",,", ",total,") + "total,,3"))).hasSize(3);
  }

  @Test
  void aNameThatTwoFilesSpellDifferentlyIsRefused() throws IOException {
    Path jobs = Files.writeString(folder.resolve("jobs.csv"), JOBS);
    Path groups = folder.resolve("groups.csv");

    Files.writeString(groups, GROUP_HEADER + "\ng,1,1,1,t4,9,0,3,1,1");
    assertThatThrownBy(() -> Workload.read(jobs, groups))
        .hasMessageStartingWith(jobs + ":2:9: gpu_models 'T4|A10': the groups have 't4', not 'T4'");

    Files.writeString(groups, GROUP_HEADER + "\ng,1,1,1,T4,9,0,3,1,1");
    Workload workload = Workload.read(jobs, groups);
    assertRefused(
        workload::withQueues, "name,gpus\nQ,4", "2:1: name 'Q': job big has the queue 'q'");
    assertThat(workload.withQueues(write("name,gpus\nQ,4\nq,8")).queues).hasSize(2);
  }

  @Test
  void aTolerationThatCouldBeMisreadIsRefused() throws IOException {
    String start = JOB_HEADER + ",tolerations\na,,0,1,1,1,1,1,,no,";
    assertRefused(JobsFile::read, start + "a b", "2:11: tolerations 'a b': a key or value cannot");
    assertRefused(JobsFile::read, start + "*=b", "2:11: tolerations '*=b': a toleration is");
  }

  @Test
  void aFileOrRowBeyondItsLimitIsRefused() throws IOException {
    Path huge = folder.resolve("huge.csv");
    try (RandomAccessFile sparse = new RandomAccessFile(huge.toFile(), "rw")) {
      sparse.setLength((64 << 20) + 1);
    }
    assertThatThrownBy(() -> JobsFile.read(huge)).hasMessageEndingWith("larger than 64 MiB");
    assertRefused(JobsFile::read, "\n".repeat(4_000_001), " the file has more than 4000000 lines");
    assertRefused(
        JobsFile::read, "\n".repeat(50) + JOBS, "1:1: there is no header in the first 50");
    assertRefused(
        JobsFile::read, JOBS + "x".repeat(1_200_000), "4:1: the row is longer than 1 MiB");
    assertThat(QueuesFile.read(write("name,gpus,note\na,1," + "x".repeat((1 << 20) - 4))))
        .hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
      jobs   # 11    # j%d,,0,1,100000,1,1,0,,no    # 12:5:    # 1000000 pods at most
      jobs   # 1     # j%d,,0,1,100001,1,1,0,,no    # 2:5:     # at most 100000
      jobs   # 1     # j%d,,0,1,1,1,1,4097,,no      # 2:8:     # at most 4096
      jobs   # 1     # j%d,,0,1,1,2e9,1,0,,no       # 2:6:     # at most 1073741824
      jobs   # 1     # j%0512d,,0,1,1,1,1,0,,no     # 2:1:     # 512 characters at most
      groups # 1     # g%d,1,1,4097,,9,0,3,1,1      # 2:4:     # at most 4096
      groups # 1     # g%d,1,1,0,,9,0,1000001,1,1   # 2:8:     # at most 1000000
      groups # 3     # g%d,1,1,0,,9,50000,50000,1,1 # 4:7:     # 100000 nodes at most
      groups # 10001 # g%d,1,1,0,,9,0,3,1,1         # 10002:1: # 10000 groups at most
      queues # 10000 # q%d,,1                       # 10002:1: # 10000 queues at most
      queues # 100   # q%d,q%d,1                    # 102:2:   # more than 100 deep
      """)
  void aCountBeyondItsLimitIsRefusedWhereItIsPassed(
      String kind, int rows, String row, String place, String cause) throws IOException {
    Map<String, String> headers =
        Map.of("jobs", JOB_HEADER, "groups", GROUP_HEADER, "queues", "name,parent,gpus\nq0,,");
    Map<String, Consumer<Path>> readers =
        Map.of("jobs", JobsFile::read, "groups", GroupsFile::read, "queues", QueuesFile::read);
    Path file =
        write(
            IntStream.rangeClosed(1, rows)
                .mapToObj(i -> String.format(Locale.ROOT, row, i, i - 1))
                .collect(joining("\n", headers.get(kind) + "\n", "")));

    assertThatThrownBy(() -> readers.get(kind).accept(file))
        .hasMessageStartingWith(file + ":" + place)
        .hasMessageEndingWith(cause);
  }

  @Test
  void aBadQueueTreeIsExplained() throws IOException {
    assertRefused(
        QueuesFile::read,
        "name,parent,gpus\nroot,,8\na,rot,4\n",
        "3:2: parent 'rot': there is no such queue; did you mean 'root'?");
    assertRefused(
        QueuesFile::read,
        "name,parent,gpus\na,b,\nb,a,\n",
        "2:2: parent 'b': the queue is its own ancestor");
  }

  @Test
  void textInAnotherEncodingIsRefusedAtItsPlace() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("latin.csv"),
            JOBS.replace("big", "caf\u00e9"),
            StandardCharsets.ISO_8859_1);

    assertThatThrownBy(() -> JobsFile.read(file))
        .hasMessageStartingWith(file + ":3:4: this is not UTF-8");
  }

  private void assertRefused(Consumer<Path> reader, String text, String message)
      throws IOException {
    Path file = write(text);
    assertThatThrownBy(() -> reader.accept(file))
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith(file + ":" + message);
  }

  private Path write(String text) throws IOException {
    return Files.writeString(folder.resolve("table.csv"), text);
  }
}
