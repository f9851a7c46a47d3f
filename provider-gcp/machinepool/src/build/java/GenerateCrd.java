import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.crdv2.generator.CRDPostProcessor;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.GcpMachinePoolSpec;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Writes the CRD into a directory, during the build. It adds to the work of fabric8's generator the
 * values of enums, the keys of lists, and the labels by which Cluster API finds the version.
 */
final class GenerateCrd implements CRDPostProcessor {
  public static void main(String[] args) throws IOException {
    new CRDGenerator()
        .customResourceClasses(List.of(GcpMachinePool.class))
        .withPostProcessor(new GenerateCrd())
        .inOutputDir(Files.createDirectories(Path.of(args[0])).toFile())
        .generate();
  }

  @Override
  public HasMetadata process(HasMetadata crd, String crdSpecVersion) {
    crd.getMetadata().setLabels(Map.of("cluster.x-k8s.io/v1beta1", "v1beta1"));
    var version = ((CustomResourceDefinition) crd).getSpec().getVersions().get(0);
    Map<String, JSONSchemaProps> root = version.getSchema().getOpenAPIV3Schema().getProperties();
    addEnums(root.get("spec"), GcpMachinePoolSpec.class);
    keyBy(root.get("spec").getProperties().get("additionalMetadata"), "key");
    JSONSchemaProps conditions = root.get("status").getProperties().get("conditions");
    conditions
        .getItems()
        .getSchema()
        .setRequired(List.of("lastTransitionTime", "message", "reason", "status", "type"));
    keyBy(conditions, "type");
    return crd;
  }

  private static void keyBy(JSONSchemaProps list, String key) {
    list.setXKubernetesListType("map");
    list.setXKubernetesListMapKeys(List.of(key));
  }

  private static void addEnums(JSONSchemaProps schema, Class<?> type) {
    for (Field field : type.getFields()) {
      JSONSchemaProps property = schema.getProperties().get(field.getName());
      for (Annotation annotation : field.getAnnotations()) {
        if (annotation.annotationType().getSimpleName().equals("OneOf")) {
          property.setEnum(
              Stream.of(valuesOf(annotation)).<JsonNode>map(TextNode::valueOf).toList());
        }
      }
      boolean list = field.getType() == List.class;
      Class<?> content =
          list
              ? (Class<?>) ((ParameterizedType) field.getGenericType()).getActualTypeArguments()[0]
              : field.getType();
      if (content.getEnclosingClass() == GcpMachinePoolSpec.class) {
        addEnums(list ? property.getItems().getSchema() : property, content);
      }
    }
  }

  /** The annotation is not public. */
  private static String[] valuesOf(Annotation oneOf) {
    try {
      Method value = oneOf.annotationType().getMethod("value");
      value.setAccessible(true);
      return (String[]) value.invoke(oneOf);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
