package io.nodekeel.scheduling.client;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.nodekeel.scheduling.SharedData;
import io.nodekeel.scheduling.Trees;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import io.nodekeel.scheduling.model.queue.Queue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Compares our CRDs with those of KAI API v0.1.1. Every difference is listed here. */
class CrdComparisonTest {
  /** Fields of later releases of KAI, and of Kubernetes in the types that KAI embeds. */
  private static final Set<String> LATER_FIELDS =
      Set.of(
          "BindRequest.spec.extendedResourceClaimAllocation",
          "BindRequest.spec.resourceClaimAllocations[].allocation.devices.results[].skipNodeOperations",
          "BindRequest.spec.selectedFractionalGpuGroups",
          "Config.spec.global.priorityClassName",
          "PodGroup.spec.safeToDisrupt",
          "PodGroup.status.schedulingState");

  /** What later releases of KAI allow. */
  private static final Map<String, String> LATER_RULES =
      Map.of(
          "PodGroup.spec.minMember minimum", "1.0 -> 0.0",
          "PodGroup.spec.minSubGroup minimum", "1.0 -> 0.0",
          "PodGroup.spec.preemptibility enum",
              "[non-preemptible, preemptible] -> [non-preemptible, preemptible, semi-preemptible]");

  @Test
  @Tag(SharedData.TAG)
  void schemasDifferOnlyByLaterAdditions() {
    Set<String> added = new TreeSet<>();
    Map<String, String> changed = new TreeMap<>();
    for (CustomResourceDefinition theirs : SharedData.crds()) {
      compare(
          theirs.getSpec().getNames().getKind(),
          Trees.schemaOf(theirs),
          Trees.schemaOf(oursFor(theirs)),
          added,
          changed);
    }

    assertThat(changed).containsExactlyInAnyOrderEntriesOf(LATER_RULES);
    assertThat(added).containsExactlyInAnyOrderElementsOf(LATER_FIELDS);
  }

  @Test
  @Tag(SharedData.TAG)
  void namesScopeVersionsSubresourcesAndColumnsAreTheSame() {
    assertThat(SharedData.crds())
        .hasSameSizeAs(KaiCrds.all())
        .allSatisfy(theirs -> assertThat(outline(oursFor(theirs))).isEqualTo(outline(theirs)));
  }

  @Test
  void aDefinitionIsFreshEachTime() {
    KaiCrds.of(Queue.class).getSpec().setScope("Namespaced");

    assertThat(KaiCrds.of(Queue.class).getSpec().getScope()).isEqualTo("Cluster");
  }

  private static CustomResourceDefinition oursFor(CustomResourceDefinition theirs) {
    return KaiCrds.of(
        Kinds.find(
                theirs.getSpec().getGroup() + "/" + theirs.getSpec().getVersions().get(0).getName(),
                theirs.getSpec().getNames().getKind())
            .orElseThrow());
  }

  private static List<Object> outline(CustomResourceDefinition crd) {
    var names = crd.getSpec().getNames();
    var versions =
        crd.getSpec().getVersions().stream()
            .map(
                version ->
                    Arrays.asList(
                        version.getName(),
                        version.getServed(),
                        version.getStorage(),
                        version.getSubresources(),
                        version.getAdditionalPrinterColumns().stream()
                            .map(
                                column ->
                                    column.getName() + column.getJsonPath() + column.getType())
                            .collect(toImmutableSet())))
            .toList();
    return List.of(
        crd.getMetadata().getName(),
        crd.getSpec().getScope(),
        names.getKind(),
        names.getPlural(),
        names.getSingular(),
        names.getShortNames(),
        versions);
  }

  private static void compare(
      String path,
      JSONSchemaProps theirs,
      JSONSchemaProps ours,
      Set<String> added,
      Map<String, String> changed) {
    Map<String, String> theirRules = rulesOf(theirs);
    Map<String, String> ourRules = rulesOf(ours);
    if ("integer".equals(theirs.getType()) && theirs.getFormat() == null) {
      ourRules.remove("format"); // Go's int has no stated width; ours has that of its Java type.
    }
    for (String rule : Sets.union(theirRules.keySet(), ourRules.keySet())) {
      if (!Objects.equals(theirRules.get(rule), ourRules.get(rule))) {
        changed.put(path + " " + rule, theirRules.get(rule) + " -> " + ourRules.get(rule));
      }
    }
    Map<String, JSONSchemaProps> ourChildren = childrenOf(ours);
    childrenOf(theirs)
        .forEach(
            (name, child) -> {
              JSONSchemaProps ourChild = ourChildren.remove(name);
              if (ourChild == null) {
                changed.put(path + name, "missing");
              } else {
                compare(path + name, child, ourChild, added, changed);
              }
            });
    ourChildren.keySet().forEach(name -> added.add(path + name));
  }

  private static Map<String, JSONSchemaProps> childrenOf(JSONSchemaProps schema) {
    Map<String, JSONSchemaProps> children = new HashMap<>();
    schema.getProperties().forEach((name, child) -> children.put("." + name, child));
    if (schema.getItems() != null) {
      children.put("[]", schema.getItems().getSchema());
    }
    if (schema.getAdditionalProperties() != null) {
      children.put("{}", schema.getAdditionalProperties().getSchema());
    }
    return children;
  }

  /** Every keyword of a schema node but its children and its prose. */
  private static Map<String, String> rulesOf(JSONSchemaProps schema) {
    Map<String, String> rules = new HashMap<>();
    Map<?, ?> keywords = Json.convert(schema, Map.class);
    keywords.forEach(
        (keyword, value) ->
            rules.put(
                keyword.toString(),
                value instanceof List<?> list
                    ? list.stream().map(Object::toString).sorted().toList().toString()
                    : value.toString()));
    rules.keySet().removeAll(Set.of("description", "properties", "items", "additionalProperties"));
    rules.remove("x-kubernetes-list-type", "atomic"); // The default.
    // The CEL rules are worded differently. A real API server shows that they act alike.
    rules.put("x-kubernetes-validations", schema.getXKubernetesValidations().size() + " rules");
    return rules;
  }
}
