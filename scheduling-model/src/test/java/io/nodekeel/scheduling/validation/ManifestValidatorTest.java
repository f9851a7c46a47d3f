package io.nodekeel.scheduling.validation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.SharedData;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManifestValidatorTest {
  private static final ManifestValidator VALIDATOR = ManifestValidator.of(KaiValidator.create());

  @Test
  @Tag(SharedData.TAG)
  void everyUpstreamExampleIsValid() {
    Map<String, String> outcomes = new TreeMap<>();
    for (SharedData.Document example : SharedData.examples()) {
      String outcome = summaries(VALIDATOR, List.of(example.content())).get(0);
      if (!outcome.equals("ok")) {
        outcomes.put(example.toString(), outcome);
      }
    }

    assertThat(outcomes)
        .containsOnly(
            entry("config-binder-plugins.yaml Config", "?metadata.name"),
            entry("dra-extended-resource-claim.yaml ResourceClaim", "skipped"),
            entry("dra-imex-pod.yaml ComputeDomain", "skipped"),
            entry("job-min-member.yaml Job", "skipped"),
            entry("podgroup-external-job.yaml Job", "skipped"),
            entry("topologies-two-jobs.yaml Job", "skipped"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      PodGroup | {minMember: "2"}            | error: spec.minMember: must be a whole number, not a string
      PodGroup | {minMember: 1.5}            | error: spec.minMember: must be a whole number, not 1.5
      PodGroup | {minMember: 3000000000}     | error: spec.minMember: 3000000000 does not fit in 32 bits
      PodGroup | {minMember: -1}             | error: spec.minMember: -1 is below the minimum of 0
      PodGroup | {minmember: 2}              | warning: spec.minmember: unknown field; did you mean minMember?
      PodGroup | {colour: red}               | warning: spec.colour: unknown field
      PodGroup | {queue: 7}                  | error: spec.queue: must be a string, not a number; put it in quotes
      PodGroup | {preemptibility: never}     | error: spec.preemptibility: must be one of preemptible,
      PodGroup | {subGroups: {name: a}}      | error: spec.subGroups: must be a list, not a mapping
      PodGroup | {subGroups: [null]}         | error: spec.subGroups[0]: the list item is empty
      PodGroup | {subGroups: [{minMember: 1}]} | error: spec.subGroups[0].name: is required
      PodGroup | {subGroups: [{name: A, minMember: 1}]} | error: spec.subGroups[0].name: "A" is not a name
      PodGroup | {markUnschedulable: "true"} | error: spec.markUnschedulable: must be true or false
      Queue    | {resources: {gpu: {quota: .inf}}} | error: spec.resources.gpu.quota: must be a finite number
      Queue    | {resources: {memory: {limit: 10Gi}}} | error: spec.resources.memory.limit: must be a number, not a string; a queue counts memory in 10^6 bytes
      Queue    | {resources: {cpu: {quota: 500m}}} | error: spec.resources.cpu.quota: must be a number, not a string; a queue counts CPU in millicores
      Queue    | {resources: null}           | error: spec.resources: resources must be specified
      Queue    | {resources: {}, preemptMinRuntime: 1d} | error: spec.preemptMinRuntime: "1d" is not a Go duration
      Queue    | {resources: {}, parentQueue: x} | warning: spec.parentQueue: the queue is its own ancestor
      Topology | null                        | error: spec: is required
      Topology | {levels: []}                | error: spec.levels: has 0 items, but needs at least 1
      BindRequest | {predictedNUMAZones: [{zone: a, amount: {cpu: 0.5}}]} | error: spec.predictedNUMAZones[0].amount.cpu: must be a whole number or a quantity
      BindRequest | {predictedNUMAZones: [{zone: a, amount: {cpu: 1GB}}]} | error: spec.predictedNUMAZones[0].amount.cpu: "1GB" is not a quantity
      Config   | {}                          | warning: metadata.name: the operator reads only
      SchedulingShard | {minRuntime: {preemptMinRuntime: 1d, reclaimMinRuntime: 1y}} | error: spec.minRuntime.reclaimMinRuntime
      SchedulingShard | {placementStrategy: {gpu: pack}} | warning: spec.placementStrategy.gpu: "pack" is not binpack or spread
      SchedulingShard | {scenarioSearchBudgets: {maxActionSearchDuration: {default: x}}} | error: spec.scenarioSearchBudgets.maxActionSearchDuration.default
      SchedulingShard | {usageDBConfig: {clientType: sql, connectionString: a}} | error: spec.usageDBConfig.clientType
      SchedulingShard | {usageDBConfig: {clientType: fake}} | warning: spec.usageDBConfig: has neither
      SchedulingShard | {usageDBConfig: {DB, connectionStringEnvVar: B}} | error: spec.usageDBConfig.connectionStringEnvVar
      SchedulingShard | {usageDBConfig: {DB, usageParams: {windowType: tumbling}}} | error: spec.usageDBConfig.usageParams.tumblingWindowStartTime
      SchedulingShard | {usageDBConfig: {DB, usageParams: {windowType: cron}}} | error: spec.usageDBConfig.usageParams.cronString
      SchedulingShard | {usageDBConfig: {DB, usageParams: {tumblingWindowStartTime: noon}}} | error: spec.usageDBConfig.usageParams.tumblingWindowStartTime: "noon" is not a time
      """)
  void reportsOneFaultOnce(String kind, String spec, String expected) {
    String apiVersion =
        Kinds.ALL.stream()
            .filter(type -> HasMetadata.getKind(type).equals(kind))
            .map(HasMetadata::getApiVersion)
            .findFirst()
            .orElseThrow();
    String yaml =
        "{apiVersion: %s, kind: %s, metadata: {name: x}, spec: %s}"
            .formatted(
                apiVersion,
                kind,
                spec.replace("{DB,", "{clientType: prometheus, connectionString: a,"));

    ValidationResult result = VALIDATOR.validate(SharedData.parse(yaml)).get(0).orElseThrow();

    assertThat(
            Stream.concat(
                result.errors().stream().map(it -> "error: " + it),
                result.warnings().stream().map(it -> "warning: " + it)))
        .singleElement()
        .asString()
        .startsWith(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {apiVersion: scheduling.volcano.sh/v1beta1, kind: PodGroup, spec: 1}  | skipped
      {apiVersion: v1, kind: Config}                                        | skipped
      {apiVersion: scheduling.run.ai/v1, kind: Queue}                       | apiVersion
      {apiVersion: scheduling.run.ai/v2, kind: queue}                       | kind
      {apiVersion: kai.scheduler/v1, kind: Newcomer}                        | ?kind
      {apiVersion: Scheduling.runai/v2, kind: Queue}                        | apiVersion
      {apiVersion: v1, kind: pod}                                           | kind
      {kind: Queue}                                                         | apiVersion
      {POD, metadata: {name: Upper}}                                        | metadata.name
      {POD, metadata: {generateName: a-}, spec: {volumes: 7}}               | ok
      {POD, metadata: {name: a, annotations: {gpu-fraction: 0.5}}}          | [gpu-fraction]
      {POD, metadata: {name: a, annotations: {gpu-fraction: "0.5"}}}        | ?schedulerName
      {POD, metadata: {name: a, annotations: {gpu-memory: "1"}}, spec: {schedulerName: default-scheduler}} | ?schedulerName
      {POD, metadata: {name: a, annotations: {gpu-memory: "1"}}, spec: {schedulerName: renamed-kai}} | ok
      {POD, metadata: {name: a}, spec: {containers: [{resources: {limits: {cpu: 0.5, memory: 1Gi, a: 1}}}]}} | ok
      {POD, metadata: {name: a}, spec: {containers: [{resources: {limits: {memory: 16GB}}}]}} | containers[0].resources.limits.memory
      {POD, metadata: {name: a}, spec: {containers: [{resources: {limits: {cpu: ""}}}]}} | containers[0].resources.limits.cpu
      {POD, metadata: {name: a}, spec: {containers: [{resources: {limits: {cpu: [1]}}}]}} | containers[0].resources.limits.cpu
      {POD, metadata: {name: a, annotations: {gpu-memory: null}}}           | [gpu-memory] ?schedulerName
      """)
  void tellsOurKindsFromOthers(String yaml, String expected) {
    assertThat(
            summaries(
                VALIDATOR, SharedData.parse(yaml.replace("POD", "apiVersion: v1, kind: Pod"))))
        .containsExactly(expected);
  }

  @Test
  void comparesQueuesWithEachOtherOnRequest() {
    List<Map<?, ?>> manifests =
        Stream.of(
                Fixtures.queue("a", "org", 3, -1),
                Fixtures.queue("b", "org", 3, -1),
                Fixtures.queue("org", null, 4, -1),
                Fixtures.queue("lost", "gone", 0, 0),
                Fixtures.queue("a", "org", 3, -1))
            .<Map<?, ?>>map(queue -> Json.convert(queue, Map.class))
            .toList();

    assertThat(summaries(VALIDATOR, manifests))
        .containsExactly("ok", "ok", "ok", "ok", "?metadata.name");
    assertThat(summaries(VALIDATOR.withQuotaChecks(true), manifests))
        .containsExactly("ok", "ok", "?resources.gpu.quota", "parentQueue", "?metadata.name");
  }

  private static List<String> summaries(
      ManifestValidator validator, List<? extends Map<?, ?>> manifests) {
    return validator.validate(manifests).stream()
        .map(result -> result.map(Results::summary).orElse("skipped"))
        .toList();
  }
}
