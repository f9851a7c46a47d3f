package io.nodekeel.scheduling.client;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.nodekeel.scheduling.internal.Fields;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Evaluates label selectors, which fabric8 only sends to the server. */
final class LabelSelectors {
  private LabelSelectors() {}

  static Predicate<HasMetadata> matcher(LabelSelector selector) {
    Map<String, String> exact = requireNonNullElse(selector.getMatchLabels(), Map.of());
    List<Predicate<Map<String, String>>> expressions =
        Fields.orEmpty(selector.getMatchExpressions()).stream()
            .map(LabelSelectors::matcher)
            .toList();
    return object -> {
      Map<String, String> labels = Fields.labels(object);
      return labels.entrySet().containsAll(exact.entrySet())
          && expressions.stream().allMatch(expression -> expression.test(labels));
    };
  }

  private static Predicate<Map<String, String>> matcher(LabelSelectorRequirement requirement) {
    String key = requirement.getKey();
    List<String> values = Fields.orEmpty(requirement.getValues());
    Predicate<Map<String, String>> exists = labels -> labels.containsKey(key);
    Predicate<Map<String, String>> in = exists.and(labels -> values.contains(labels.get(key)));
    return switch (nullToEmpty(requirement.getOperator())) {
      case "In" -> in;
      case "NotIn" -> in.negate();
      case "Exists" -> exists;
      case "DoesNotExist" -> exists.negate();
      default ->
          throw new IllegalArgumentException(
              "the operator "
                  + requirement.getOperator()
                  + " is not In, NotIn, Exists or DoesNotExist");
    };
  }
}
