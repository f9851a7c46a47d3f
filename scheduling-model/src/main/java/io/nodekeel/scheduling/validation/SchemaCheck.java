package io.nodekeel.scheduling.validation;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.fabric8.kubernetes.api.model.apiextensions.v1.JSONSchemaProps;
import io.nodekeel.scheduling.internal.GoNumbers;
import io.nodekeel.scheduling.internal.Json;
import io.nodekeel.scheduling.internal.Syntax;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks one manifest against a structural schema, as the API server would. It follows the schema,
 * so the manifest's depth does not matter. CEL rules are left to the Java rules.
 */
final class SchemaCheck {
  private final ValidationResult.Collector found;
  private boolean readable = true;

  SchemaCheck(ValidationResult.Collector found) {
    this.found = found;
  }

  /** Whether every value had the right type and nothing required was missing. */
  boolean wasReadable() {
    return readable;
  }

  /** Reports problems, and returns the object without its null and unknown fields. */
  Map<String, Object> checkObject(FieldPath path, Map<?, ?> object, JSONSchemaProps schema) {
    Map<String, Object> pruned = new LinkedHashMap<>();
    JSONSchemaProps anyKey =
        schema.getAdditionalProperties() == null
            ? null
            : schema.getAdditionalProperties().getSchema();
    object.forEach(
        (key, value) -> {
          String name = String.valueOf(key);
          JSONSchemaProps field = schema.getProperties().getOrDefault(name, anyKey);
          if (field == null) {
            if (!isTrue(schema.getXKubernetesPreserveUnknownFields())) {
              found.warning(
                  path.field(name),
                  "unknown field" + Spelling.suggest(name, schema.getProperties().keySet()));
            }
          } else if (value != null) {
            pruned.put(name, check(path.field(name), value, field));
          } else if (anyKey != null && "string".equals(field.getType())) {
            pruned.put(name, ""); // An annotation without a value still counts.
          }
        });
    for (String name : schema.getRequired()) {
      if (!pruned.containsKey(name)) {
        unreadable(path.field(name), "is required");
      }
    }
    return pruned;
  }

  private Object check(FieldPath path, Object value, JSONSchemaProps schema) {
    String type = nullToEmpty(schema.getType());
    boolean isIntOrString = isTrue(schema.getXKubernetesIntOrString());
    if (value instanceof Map<?, ?> object && type.equals("object")) {
      return checkObject(path, object, schema);
    }
    if (value instanceof List<?> list && type.equals("array")) {
      return checkList(path, list, schema);
    }
    if (value instanceof String text && (type.equals("string") || isIntOrString)) {
      checkText(path, text, schema);
    } else if (value instanceof Number number
        && (type.equals("number") || type.equals("integer") || isIntOrString)) {
      checkNumber(path, number, schema);
      // kubectl sends 2.0 as 2.
      return type.equals("number") ? value : number.longValue();
    } else if (!(value instanceof Boolean && type.equals("boolean"))
        && (isIntOrString || !type.isEmpty())) {
      boolean needsQuotes =
          type.equals("string") && (value instanceof Number || value instanceof Boolean);
      unreadable(
          path,
          "must be "
              + describeType(type)
              + ", not "
              + describeValue(value)
              + (needsQuotes ? "; put it in quotes" : unitHint(path)));
    }
    return value;
  }

  private List<Object> checkList(FieldPath path, List<?> list, JSONSchemaProps schema) {
    checkSize(path, list.size(), schema.getMinItems(), schema.getMaxItems(), "items");
    List<Object> pruned = new ArrayList<>();
    for (int i = 0; i < list.size(); i++) {
      Object item = list.get(i);
      if (item == null) {
        unreadable(path.index(i), "the list item is empty");
      } else {
        pruned.add(check(path.index(i), item, schema.getItems().getSchema()));
      }
    }
    return pruned;
  }

  private void checkText(FieldPath path, String text, JSONSchemaProps schema) {
    // The size comes first: some patterns recurse on each dot.
    if (!checkSize(
        path,
        text.codePointCount(0, text.length()),
        schema.getMinLength(),
        schema.getMaxLength(),
        "characters")) {
      return;
    }
    // As plain objects, so that no Jackson class is linked.
    List<?> allowed = schema.getEnum();
    List<String> choices =
        allowed.isEmpty() ? List.of() : List.of(Json.convert(allowed, String[].class));
    String pattern = schema.getPattern();
    if (!choices.isEmpty() && !choices.contains(text)) {
      found.error(path, "must be one of " + String.join(", ", choices) + ", not \"" + text + "\"");
    } else if (pattern != null && !Pattern.matches(pattern, text)) {
      found.error(path, "\"" + text + "\" " + Syntax.describeMismatch(pattern));
      readable &= !pattern.equals(Syntax.QUANTITY);
    } else if ("date-time".equals(schema.getFormat())) {
      try {
        var unused = OffsetDateTime.parse(text);
      } catch (DateTimeParseException e) {
        unreadable(path, "\"" + text + "\" is not a time such as 2026-01-31T08:00:00Z");
      }
    }
  }

  private void checkNumber(FieldPath path, Number number, JSONSchemaProps schema) {
    if (!Double.isFinite(number.doubleValue())) {
      unreadable(path, "must be a finite number");
      return;
    }
    if (!"number".equals(schema.getType())) {
      BigDecimal exact = new BigDecimal(number.toString());
      int bits = "int32".equals(schema.getFormat()) ? Integer.SIZE : Long.SIZE;
      if (exact.stripTrailingZeros().scale() > 0) {
        unreadable(
            path, "must be " + describeType(nullToEmpty(schema.getType())) + ", not " + number);
        return;
      }
      if (exact.toBigInteger().bitLength() >= bits) {
        unreadable(path, number + " does not fit in " + bits + " bits");
        return;
      }
    }
    if (schema.getMinimum() != null && number.doubleValue() < schema.getMinimum()) {
      found.error(
          path, number + " is below the minimum of " + GoNumbers.format(schema.getMinimum()));
    }
  }

  @CanIgnoreReturnValue
  private boolean checkSize(
      FieldPath path, int size, @Nullable Long min, @Nullable Long max, String unit) {
    if (min != null && size < min) {
      found.error(path, "has " + size + " " + unit + ", but needs at least " + min);
      return false;
    }
    if (max != null && size > max) {
      found.error(path, "has " + size + " " + unit + ", but may have at most " + max);
      return false;
    }
    return true;
  }

  private void unreadable(FieldPath path, String message) {
    readable = false;
    found.error(path, message);
  }

  /** Whoever writes 10Gi in a queue would otherwise go on to write it in bytes. */
  private static String unitHint(FieldPath path) {
    return switch (path.toString()) {
      case "spec.resources.cpu.quota", "spec.resources.cpu.limit" ->
          "; a queue counts CPU in millicores";
      case "spec.resources.memory.quota", "spec.resources.memory.limit" ->
          "; a queue counts memory in 10^6 bytes";
      default -> "";
    };
  }

  private static String describeType(String type) {
    return switch (type) {
      case "object" -> "a mapping";
      case "array" -> "a list";
      case "integer" -> "a whole number";
      case "boolean" -> "true or false";
      case "" -> "a whole number or a quantity in quotes";
      default -> "a " + type;
    };
  }

  private static String describeValue(Object value) {
    if (value instanceof Map<?, ?> || value instanceof List<?>) {
      return value instanceof Map<?, ?> ? "a mapping" : "a list";
    }
    if (value instanceof String) {
      return "a string";
    }
    return value instanceof Boolean ? "a boolean" : "a number";
  }

  private static boolean isTrue(@Nullable Boolean flag) {
    return flag != null && flag;
  }
}
