package io.nodekeel.scheduling;

import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.nodekeel.scheduling.internal.GoNumbers;
import io.nodekeel.scheduling.internal.Json;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Compares manifests, and makes them from schemas. */
public final class Trees {
  private Trees() {}

  /** Every leaf by its path. Nulls are left out, as the API server drops them, and 1 equals 1.0. */
  public static Map<String, String> leaves(Object object) {
    Map<String, String> leaves = new TreeMap<>();
    collect("", Json.convert(object, Map.class), leaves);
    return leaves;
  }

  public static JSONSchemaProps schemaOf(CustomResourceDefinition crd) {
    return crd.getSpec().getVersions().get(0).getSchema().getOpenAPIV3Schema();
  }

  /**
   * A valid object in which every field of the schema is set, and no two plain values are alike.
   */
  public static Map<String, Object> fullObject(CustomResourceDefinition crd, String name) {
    Map<String, Object> object = new Sampler().object(schemaOf(crd));
    object.put(
        "apiVersion",
        crd.getSpec().getGroup() + "/" + crd.getSpec().getVersions().get(0).getName());
    object.put("kind", crd.getSpec().getNames().getKind());
    object.put("metadata", Map.of("name", name));
    return object;
  }

  private static void collect(String path, Object value, Map<String, String> leaves) {
    if (value instanceof Map<?, ?> map) {
      map.forEach((key, child) -> collect(path + "." + key, child, leaves));
    } else if (value instanceof List<?> list) {
      IntStream.range(0, list.size())
          .forEach(i -> collect(path + "[" + i + "]", list.get(i), leaves));
    } else if (value instanceof Number number) {
      leaves.put(path, GoNumbers.format(new BigDecimal(number.toString())));
    } else if (value != null) {
      leaves.put(path, value instanceof String ? "\"" + value + "\"" : value.toString());
    }
  }

  private static final class Sampler {
    private int counter = 1;

    Map<String, Object> object(JSONSchemaProps schema) {
      Map<String, Object> object = new LinkedHashMap<>();
      schema.getProperties().forEach((name, field) -> object.put(name, value(field)));
      if (schema.getAdditionalProperties() != null) {
        object.put("key", value(schema.getAdditionalProperties().getSchema()));
      } else if (object.isEmpty()) {
        object.put("free", "form");
      }
      return object;
    }

    private Object value(JSONSchemaProps schema) {
      counter++;
      if (!schema.getEnum().isEmpty()) {
        return Json.convert(schema.getEnum(), String[].class)[0];
      }
      return switch (Objects.toString(schema.getType(), "quantity")) {
        case "object" -> object(schema);
        case "array" -> List.of(value(schema.getItems().getSchema()));
        case "boolean" -> true;
        case "integer" -> counter;
        case "number" -> counter + 0.5;
        case "quantity" -> counter + "Mi";
        default -> text(schema);
      };
    }

    private String text(JSONSchemaProps schema) {
      if ("date-time".equals(schema.getFormat())) {
        return Instant.ofEpochSecond(counter).toString();
      }
      String duration = counter + "s";
      return schema.getPattern() == null || duration.matches(schema.getPattern())
          ? duration
          : "v" + counter;
    }
  }
}
