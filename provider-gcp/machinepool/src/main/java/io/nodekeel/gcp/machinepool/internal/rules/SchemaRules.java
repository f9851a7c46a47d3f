package io.nodekeel.gcp.machinepool.internal.rules;

import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.nodekeel.api.config.Spelling;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks a parsed manifest against the CRD, as the API server would with strict field validation.
 */
public final class SchemaRules {
  private SchemaRules() {}

  public static void check(Field field, @Nullable Object value, JSONSchemaProps schema) {
    switch (schema.getType()) {
      case "object" -> checkObject(field, value, schema);
      case "array" -> {
        if (value instanceof List<?> items) {
          field.each(items, (item, content) -> check(item, content, schema.getItems().getSchema()));
        } else {
          field.refuse("must be a list");
        }
      }
      case "boolean" -> field.require(value instanceof Boolean, "must be true or false");
      case "integer" ->
          field.require(
              value instanceof Number number
                  && number.doubleValue() == (double) number.longValue()
                  && Math.abs(number.doubleValue()) < 1e18,
              "must be a whole number");
      default -> checkText(field, value, schema);
    }
  }

  private static void checkObject(Field field, @Nullable Object value, JSONSchemaProps schema) {
    if (!(value instanceof Map<?, ?> object)) {
      field.refuse("must be an object");
      return;
    }
    schema
        .getRequired()
        .forEach(name -> field.at(name).require(object.get(name) != null, "is required"));
    object.forEach(
        (key, content) -> {
          String name = String.valueOf(key);
          JSONSchemaProps known =
              schema.getAdditionalProperties() == null
                  ? schema.getProperties().get(name)
                  : schema.getAdditionalProperties().getSchema();
          if (known == null) {
            field
                .at(name)
                .refuse(
                    "is not a known field"
                        + Spelling.suggestion(name, schema.getProperties().keySet()));
          } else if (content != null) {
            check(field.at(name), content, known);
          }
        });
  }

  private static void checkText(Field field, @Nullable Object value, JSONSchemaProps schema) {
    if (!(value instanceof String text)) {
      field.refuse("must be a string");
      return;
    }
    List<String> allowed = schema.getEnum().stream().map(option -> option.asText()).toList();
    field.require(
        allowed.isEmpty() || allowed.contains(text),
        "must be one of " + String.join(", ", allowed));
    field.require(
        schema.getMinLength() == null || text.length() >= schema.getMinLength(),
        "must not be empty");
    field.require(
        schema.getMaxLength() == null || text.length() <= schema.getMaxLength(),
        "may have " + schema.getMaxLength() + " characters at most");
    field.require(
        schema.getPattern() == null || Pattern.compile(schema.getPattern()).matcher(text).find(),
        "must match " + schema.getPattern());
  }
}
