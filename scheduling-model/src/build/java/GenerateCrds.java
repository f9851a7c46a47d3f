import static java.util.Map.entry;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.node.TextNode;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.AppArmorProfile;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelector;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.NodeSelectorTerm;
import io.fabric8.kubernetes.api.model.PodAffinityTerm;
import io.fabric8.kubernetes.api.model.PreferredSchedulingTerm;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceClaim;
import io.fabric8.kubernetes.api.model.ResourceRequirements;
import io.fabric8.kubernetes.api.model.SeccompProfile;
import io.fabric8.kubernetes.api.model.Sysctl;
import io.fabric8.kubernetes.api.model.WeightedPodAffinityTerm;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.fabric8.kubernetes.api.model.resource.v1.AllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceAllocationConfiguration;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceRequestAllocationResult;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceToleration;
import io.fabric8.kubernetes.api.model.resource.v1.OpaqueDeviceConfiguration;
import io.nodekeel.scheduling.internal.OneOf;
import io.nodekeel.scheduling.internal.Syntax;
import io.nodekeel.scheduling.internal.kinds.Kinds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Writes the CRD of each kind into a directory. It runs during the build and is not in the jar.
 *
 * <p>fabric8's generator does the work. This adds what it cannot see: the values of open enums, the
 * width of integers, and the constraints of embedded Kubernetes types, which fabric8's classes do
 * not carry.
 */
final class GenerateCrds implements CRDPostProcessor {
  private static final Map<Class<?>, List<String>> REQUIRED =
      Map.ofEntries(
          required(AppArmorProfile.class, "type"),
          required(Condition.class, "lastTransitionTime", "message", "reason", "status", "type"),
          required(DeviceAllocationConfiguration.class, "source"),
          required(DeviceRequestAllocationResult.class, "device", "driver", "pool", "request"),
          required(LabelSelectorRequirement.class, "key", "operator"),
          required(NodeSelector.class, "nodeSelectorTerms"),
          required(NodeSelectorRequirement.class, "key", "operator"),
          required(OpaqueDeviceConfiguration.class, "driver", "parameters"),
          required(PodAffinityTerm.class, "topologyKey"),
          required(PreferredSchedulingTerm.class, "preference", "weight"),
          required(ResourceClaim.class, "name"),
          required(SeccompProfile.class, "type"),
          required(Sysctl.class, "name", "value"),
          required(WeightedPodAffinityTerm.class, "podAffinityTerm", "weight"));

  private final ObjectMapper mapper = new ObjectMapper();
  private final Class<?> kind;

  private GenerateCrds(Class<?> kind) {
    this.kind = kind;
  }

  public static void main(String[] args) throws IOException {
    Path directory = Files.createDirectories(Path.of(args[0]));
    for (Class<? extends HasMetadata> kind : Kinds.ALL) {
      new CRDGenerator()
          .customResourceClasses(List.of(kind))
          .withPostProcessor(new GenerateCrds(kind))
          .inOutputDir(directory.toFile())
          .generate();
    }
  }

  @Override
  public HasMetadata process(HasMetadata crd, String crdSpecVersion) {
    var version = ((CustomResourceDefinition) crd).getSpec().getVersions().get(0);
    JSONSchemaProps root = version.getSchema().getOpenAPIV3Schema();
    if (version.getSubresources() == null) {
      root.getProperties().remove("status");
    }
    refine(root, mapper.constructType(kind));
    root.getProperties().put("apiVersion", ofType("string"));
    root.getProperties().put("kind", ofType("string"));
    root.getProperties().put("metadata", ofType("object"));
    return crd;
  }

  private void refine(JSONSchemaProps schema, JavaType type) {
    if (type.isCollectionLikeType()) {
      refine(schema.getItems().getSchema(), type.getContentType());
    } else if (type.isMapLikeType()) {
      refine(schema.getAdditionalProperties().getSchema(), type.getContentType());
    } else if (type.hasRawClass(Integer.class)) {
      schema.setFormat("int32");
    } else if (type.hasRawClass(Long.class)) {
      schema.setFormat("int64");
    } else if (type.hasRawClass(Quantity.class)) {
      schema.setPattern(Syntax.QUANTITY);
    } else if (!schema.getProperties().isEmpty()) {
      refineFields(schema, type);
      refineEmbedded(schema, type.getRawClass());
    }
  }

  private void refineFields(JSONSchemaProps schema, JavaType type) {
    for (var property : mapper.getSerializationConfig().introspect(type).findProperties()) {
      JSONSchemaProps field = schema.getProperties().get(property.getName());
      if (field != null) {
        AnnotatedMember getter = property.getAccessor();
        refine(field, getter.getType());
        if (getter.hasAnnotation(OneOf.class)) {
          field.setEnum(texts(getter.getAnnotation(OneOf.class).value()));
        }
      }
    }
  }

  private static void refineEmbedded(JSONSchemaProps schema, Class<?> type) {
    if (REQUIRED.containsKey(type)) {
      schema.setRequired(REQUIRED.get(type));
    }
    Map<String, JSONSchemaProps> fields = schema.getProperties();
    if (type == Condition.class) {
      fields.get("lastTransitionTime").setFormat("date-time");
      fields.get("message").setMaxLength(32_768L);
      fields.get("observedGeneration").setMinimum(0.0);
      fields.get("reason").setMinLength(1L);
      fields.get("reason").setMaxLength(1_024L);
      fields.get("reason").setPattern("^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$");
      fields.get("status").setEnum(texts("True", "False", "Unknown"));
      fields.get("type").setMaxLength((long) Syntax.LABEL_KEY_LENGTH);
      fields.get("type").setPattern(Syntax.LABEL_KEY);
    } else if (type == AllocationResult.class) {
      fields.get("allocationTimestamp").setFormat("date-time");
    } else if (type == OpaqueDeviceConfiguration.class) {
      fields.get("parameters").setType("object");
      fields.get("parameters").setXKubernetesPreserveUnknownFields(true);
    } else if (type == DeviceToleration.class) {
      fields.get("operator").setDefault(TextNode.valueOf("Equal"));
    } else if (type == ResourceRequirements.class) {
      fields.get("claims").setXKubernetesListType("map");
      fields.get("claims").setXKubernetesListMapKeys(List.of("name"));
    } else if (type == LabelSelector.class
        || type == NodeSelector.class
        || type == NodeSelectorTerm.class) {
      schema.setXKubernetesMapType("atomic");
    }
  }

  private static Map.Entry<Class<?>, List<String>> required(Class<?> type, String... fields) {
    return entry(type, List.of(fields));
  }

  private static List<JsonNode> texts(String... values) {
    return Stream.of(values).<JsonNode>map(TextNode::valueOf).toList();
  }

  private static JSONSchemaProps ofType(String type) {
    JSONSchemaProps schema = new JSONSchemaProps();
    schema.setType(type);
    return schema;
  }
}
