package io.nodekeel.scheduling.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.SharedData;
import io.nodekeel.scheduling.Trees;
import io.nodekeel.scheduling.client.KaiCrds;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.config.AdmissionConfig;
import io.nodekeel.scheduling.model.config.KaiConfig;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.queue.QueueShare;
import io.nodekeel.scheduling.model.queue.QueueSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RoundTripTest {

  @Test
  @Tag(SharedData.TAG)
  void everyUpstreamExampleSurvivesAndHasNoUnknownField() {
    Set<Class<?>> kindsSeen = new HashSet<>();
    for (SharedData.Document example : SharedData.examples()) {
      example
          .kaiKind()
          .ifPresent(
              kind -> {
                KaiResource<?, ?> typed = Json.convert(example.content(), kind);
                String written = new KubernetesSerialization().asYaml(typed);
                var difference =
                    Maps.difference(
                        Trees.leaves(example.content()),
                        Trees.leaves(SharedData.parse(written).get(0)));

                assertThat(difference.entriesOnlyOnLeft()).as("lost from %s", example).isEmpty();
                assertThat(difference.entriesDiffering()).as("changed in %s", example).isEmpty();
                // Like Go, we write all three numbers of a queue's share.
                assertThat(difference.entriesOnlyOnRight())
                    .as("added to %s", example)
                    .allSatisfy(
                        (path, value) ->
                            assertThat(path + "=" + value)
                                .matches("\\.spec\\.resources\\.\\w+\\.\\w+=0"));
                assertThat(Json.read(written, kind)).isEqualTo(typed);
                assertHasNoUnknownField(typed);
                kindsSeen.add(kind);
              });
    }
    assertThat(kindsSeen).containsExactlyInAnyOrderElementsOf(Kinds.ALL);
  }

  @Test
  @Tag(SharedData.TAG)
  void everyFieldOfUpstreamsSchemasIsTyped() {
    assertThat(SharedData.crds()).hasSize(6).allSatisfy(RoundTripTest::assertFullObjectSurvives);
  }

  @Test
  void everyFieldOfOurSchemasSurvives() {
    assertThat(KaiCrds.all()).hasSize(6).allSatisfy(RoundTripTest::assertFullObjectSurvives);
  }

  @Test
  void anUnknownFieldSurvivesInEveryObjectOfEveryKind() {
    for (var kind : Kinds.ALL) {
      CustomResourceDefinition crd = KaiCrds.of(kind);
      addLaterField(Trees.schemaOf(crd));
      Map<String, Object> manifest = Trees.fullObject(crd, "later");

      assertThat(Trees.leaves(Json.convert(manifest, kind).deepCopy()))
          .containsKeys(".later", ".spec.later")
          .isEqualTo(Trees.leaves(manifest));
    }
  }

  @Test
  void unknownFieldsAndValuesSurviveAChange() {
    String yaml =
        """
        apiVersion: scheduling.run.ai/v2alpha2
        kind: PodGroup
        metadata: {name: job}
        spec:
          minMember: %d
          preemptibility: on-sundays
          preemptionDelay: five minutes
          gpuCompute: {portion: 0.25, modes: [a, {b: true}]}
          subGroups: [{name: workers, minMember: 0, weight: 9007199254740993}]
        status:
          schedulingConditions: [{reasons: [{reason: no domain fits}]}]
        """;
    PodGroup group = Json.read(yaml.formatted(1), PodGroup.class);

    group.setSpec(group.getSpec().toBuilder().setMinMember(2).build());

    assertThat(Trees.leaves(group))
        .isEqualTo(Trees.leaves(SharedData.parse(yaml.formatted(2)).get(0)));
    assertThat(group.getSpec().getPreemptibility().isKnown()).isFalse();
    assertThat(group.getSpec().getUnknownFields()).containsOnlyKeys("gpuCompute");
  }

  @Test
  void anUnknownFieldCanBeReplacedAndRemoved() {
    QueueSpec spec = QueueSpec.builder().putUnknownField("a", 1).putUnknownField("b", 2).build();

    assertThat(
            spec.toBuilder()
                .putUnknownField("a", 3)
                .putUnknownField("b", null)
                .build()
                .getUnknownFields())
        .containsExactly(entry("a", 3));
  }

  @Test
  void absentZeroAndEmptyStayApart() {
    assertThat(Json.write(PodGroupSpec.builder().build())).isEqualTo("{}");
    assertThat(Json.write(PodGroupSpec.builder().setMinMember(0).build()))
        .isEqualTo("{\"minMember\":0}");
    assertThat(Json.write(Json.read("{\"arguments\":{}}", PluginConfig.class)))
        .isEqualTo("{\"arguments\":{}}");
    assertThat(
            Json.write(Json.read("{\"gpuFractionRuntimeClassName\":\"\"}", AdmissionConfig.class)))
        .isEqualTo("{\"gpuFractionRuntimeClassName\":\"\"}");
    assertThat(Trees.leaves(QueueShare.builder().build()))
        .containsOnly(entry(".quota", "0"), entry(".limit", "0"), entry(".overQuotaWeight", "0"));
  }

  @Test
  void nullsReadAsAbsent() {
    assertThat(
            Json.read(
                "{\"subGroups\":null,\"queue\":null,\"preemptionDelay\":null,\"later\":null}",
                PodGroupSpec.class))
        .isEqualTo(PodGroupSpec.builder().build());
  }

  @Test
  void aDeepCopySharesNothingMutable() {
    for (var kind : Kinds.ALL) {
      KaiResource<?, ?> original =
          Json.convert(Trees.fullObject(KaiCrds.of(kind), "original"), kind);
      original.putUnknownField("later", new ArrayList<>(List.of("kept")));
      String before = Json.write(original);
      KaiResource<?, ?> copy = original.deepCopy();
      assertThat(copy).isEqualTo(original).hasSameHashCodeAs(original).isExactlyInstanceOf(kind);

      ((List<?>) copy.getUnknownFields().get("later")).clear();
      assertThat(copy).isNotEqualTo(original);
      copy.getMetadata().getLabels().put("changed", "yes");
      if (copy instanceof Queue queue) {
        queue.getStatus().getAllocated().get("key").setAmount("0");
      } else if (copy instanceof KaiConfig config) {
        config.getSpec().getGlobal().getAffinity().setNodeAffinity(null);
      }

      assertThat(Json.write(original)).isEqualTo(before);
    }
  }

  private static void assertFullObjectSurvives(CustomResourceDefinition crd) {
    Map<String, Object> manifest = Trees.fullObject(crd, "full");
    KaiResource<?, ?> typed =
        Json.convert(manifest, new SharedData.Document("", manifest).kaiKind().orElseThrow());

    assertThat(Trees.leaves(typed)).isEqualTo(Trees.leaves(manifest));
    assertHasNoUnknownField(typed);
  }

  /** Our values and fabric8's both print their unknown fields. */
  private static void assertHasNoUnknownField(KaiResource<?, ?> resource) {
    assertThat(resource.getUnknownFields()).isEmpty();
    assertThat(resource.toString())
        .contains("unknownFields={}")
        .doesNotContainPattern("unknownFields=[{\\[][^}\\]]")
        .doesNotContainPattern("additionalProperties=\\{(?!}|free=form|domainID)");
  }

  private static void addLaterField(JSONSchemaProps schema) {
    schema.getProperties().values().forEach(RoundTripTest::addLaterField);
    if (schema.getItems() != null) {
      addLaterField(schema.getItems().getSchema());
    } else if (schema.getAdditionalProperties() != null) {
      addLaterField(schema.getAdditionalProperties().getSchema());
    } else if (!schema.getProperties().isEmpty()) {
      schema.getProperties().put("later", Fixtures.yaml("type: integer", JSONSchemaProps.class));
    }
  }
}
