package io.nodekeel.scheduling.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.FieldValidateable.Validation;
import io.nodekeel.scheduling.Fixtures;
import io.nodekeel.scheduling.SharedData;
import io.nodekeel.scheduling.TestCluster;
import io.nodekeel.scheduling.Trees;
import io.nodekeel.scheduling.constants.NodeLabels;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.GoDuration;
import io.nodekeel.scheduling.model.KaiResource;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.binding.BindRequestSpec;
import io.nodekeel.scheduling.model.binding.ReceivedResourceType;
import io.nodekeel.scheduling.model.config.ConfigSpec;
import io.nodekeel.scheduling.model.config.KaiConfig;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.SubGroup;
import io.nodekeel.scheduling.model.shard.SchedulingShard;
import io.nodekeel.scheduling.model.shard.SchedulingShardSpec;
import io.nodekeel.scheduling.model.topology.Topology;
import io.nodekeel.scheduling.model.topology.TopologySpec;
import io.nodekeel.scheduling.validation.KaiValidator;
import io.nodekeel.testkit.controlplane.RequiresControlPlane;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What must hold on a real API server, whether it has upstream's CRDs or ours. */
@RequiresControlPlane
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class CrdContract {
  private List<CustomResourceDefinition> crds;
  private TestCluster cluster;

  abstract List<CustomResourceDefinition> crds();

  @BeforeAll
  void start() {
    crds = crds();
    cluster = TestCluster.start(crds);
    cluster
        .client()
        .resource(new NamespaceBuilder().withNewMetadata().withName("test").endMetadata().build())
        .create();
  }

  @AfterAll
  void stop() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void everyFieldThatWeWriteIsAcceptedAndKept() {
    for (CustomResourceDefinition crd : crds) {
      Map<String, Object> manifest = Trees.fullObject(crd, "full");
      KaiResource<?, ?> typed =
          Json.convert(manifest, new SharedData.Document("", manifest).kaiKind().orElseThrow());

      KaiResource<?, ?> stored = createStrictly(typed.deepCopy());
      if (typed.getStatus() != null) {
        typed.setMetadata(stored.getMetadata());
        stored = cluster.client().resource(typed).updateStatus();
      }

      assertThat(stored.getSpec()).isEqualTo(typed.getSpec());
      assertThat(stored.getStatus()).isEqualTo(typed.getStatus());
    }
  }

  @Test
  void builtAndDefaultedObjectsAreAccepted() {
    var training =
        PodGroupSpec.builder()
            .setQueue("research")
            .setPreemptionDelay(GoDuration.of(Duration.ofMinutes(5)))
            .addSubGroups(SubGroup.named("workers"), SubGroup.leaf("rack-a", 4).under("workers"))
            .build();
    List<KaiResource<?, ?>> objects =
        List.of(
            Fixtures.queue("research", null, 0.7, -1),
            new PodGroup("default", "training", training),
            new BindRequest(
                "default",
                "training-0",
                BindRequestSpec.builder()
                    .setPodName("training-0")
                    .setReceivedResourceType(ReceivedResourceType.FRACTION)
                    .build()),
            new Topology("racks", TopologySpec.ofLabels("example.com/rack", NodeLabels.HOSTNAME)),
            new KaiConfig("defaulted", ConfigSpec.builder().build().withDefaults(Map.of())),
            new SchedulingShard("defaulted", SchedulingShardSpec.builder().build().withDefaults()));

    for (KaiResource<?, ?> object : objects) {
      assertThat(createStrictly(object).getSpec()).isEqualTo(object.getSpec());
    }
  }

  @Test
  @Tag(SharedData.TAG)
  void upstreamsExamplesAreAcceptedAndReadBackTyped() {
    List<SharedData.Document> examples =
        SharedData.examples().stream().filter(example -> example.kaiKind().isPresent()).toList();
    for (int i = 0; i < examples.size(); i++) {
      var kind = examples.get(i).kaiKind().orElseThrow();
      var raw = Json.convert(examples.get(i).content(), GenericKubernetesResource.class);
      // Some share a name, one has none, and two were copied from a cluster with their UIDs.
      raw.setMetadata(
          new ObjectMetaBuilder(raw.getMetadata())
              .withName("example-" + i)
              .withUid(null)
              .withResourceVersion(null)
              .withOwnerReferences(List.of())
              .build());

      assertThat(Json.convert(createStrictly(raw), kind).getSpec())
          .as("%s", examples.get(i))
          .isEqualTo(Json.convert(raw, kind).getSpec());
    }
    assertThat(examples).hasSizeGreaterThan(Kinds.ALL.size());
  }

  @Test
  void theServerAndOurRulesRefuseTheSameTopologies() {
    Topology stored = createStrictly(new Topology("fixed", TopologySpec.ofLabels("a", "b")));
    for (var spec :
        List.of(
            TopologySpec.ofLabels(),
            TopologySpec.ofLabels("a", "b", "a"),
            TopologySpec.ofLabels(NodeLabels.HOSTNAME, "a"),
            TopologySpec.ofLabels("a/b/c"))) {
      Topology topology = new Topology("refused", spec);
      assertInvalid(() -> createStrictly(topology));
      assertThat(KaiValidator.create().validateCreate(topology).isValid()).isFalse();
    }

    stored.setSpec(TopologySpec.ofLabels("b", "a"));
    assertInvalid(() -> cluster.client().resource(stored).update());
    stored.setSpec(
        Fixtures.yaml("levels: [{nodeLabel: a, alias: x}, {nodeLabel: b}]", TopologySpec.class));
    assertThat(cluster.client().resource(stored).update().getSpec().indexOf("x")).hasValue(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"minMember: -1", "preemptibility: never", "subGroups: [{name: Upper}]"})
  void theServerEnforcesBoundsEnumsAndPatterns(String spec) {
    assertInvalid(() -> createStrictly(Fixtures.podGroup(spec)));
  }

  private <T extends HasMetadata> T createStrictly(T object) {
    return cluster.client().resource(object).fieldValidation(Validation.STRICT).create();
  }

  private static void assertInvalid(Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            KubernetesClientException.class,
            e -> assertThat(e.getCode()).as(e.getMessage()).isEqualTo(422));
  }
}
