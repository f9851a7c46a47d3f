package io.nodekeel.simulator;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.LabelRequirement;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.cluster.NodeSelector;
import io.nodekeel.api.cluster.NodeShape;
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
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Consumer;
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
                true,
                false));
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
        JOBS.replace("\n", ",note\n"));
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
      a,,0,60,1,1,1,1               # 4:10: movable: a value is needed
      a,,0,60,1,1,1,0,5,,true       # 4:11: the row has more values than the header
      small,,0,60,1,1,1,1,,true     # 4:1: name 'small': line 2 has the same name
      "a,,0,60,1,1,1,1,,true        # 4:1: a quoted value in this row is not closed
      """)
  void aBadJobIsNamedByFileLineColumnAndCause(String row, String message) throws IOException {
    assertRefused(JobsFile::read, JOBS + row + "\n", message);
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
