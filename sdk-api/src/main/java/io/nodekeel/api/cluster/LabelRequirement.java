package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Longs;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One condition on a node's labels, with the meaning that it has in Kubernetes node affinity.
 * Immutable.
 */
public record LabelRequirement(String key, Operator operator, ImmutableSet<String> values) {
  /** How the label is compared. Later releases may add constants. */
  public enum Operator {
    IN,
    NOT_IN,
    EXISTS,
    DOES_NOT_EXIST,
    GREATER_THAN,
    LESS_THAN
  }

  public LabelRequirement {
    checkArgument(!key.isEmpty(), "a label requirement needs a key");
    requireNonNull(operator);
    requireNonNull(values);
  }

  /** The label has one of the values. */
  public static LabelRequirement in(String key, String... values) {
    return new LabelRequirement(key, Operator.IN, ImmutableSet.copyOf(values));
  }

  public boolean matches(Map<String, String> labels) {
    String label = labels.get(key);
    return switch (operator) {
      case IN -> label != null && values.contains(label);
      case NOT_IN -> label == null || !values.contains(label);
      case EXISTS -> label != null;
      case DOES_NOT_EXIST -> label == null;
      case GREATER_THAN -> compareAsIntegers(label) > 0;
      case LESS_THAN -> compareAsIntegers(label) < 0;
    };
  }

  /** 0, which satisfies neither comparison, unless both sides are single integers. */
  private int compareAsIntegers(@Nullable String label) {
    if (label == null || values.size() != 1) {
      return 0;
    }
    Long actual = Longs.tryParse(label);
    Long bound = Longs.tryParse(values.iterator().next());
    return actual == null || bound == null ? 0 : actual.compareTo(bound);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LabelRequirement that
        && key.equals(that.key)
        && operator == that.operator
        && values.equals(that.values);
  }

  @Override
  public int hashCode() {
    // Hash the enum's name: its own hash differs between runs, and would change the order of maps.
    return Objects.hash(key, operator.name(), values);
  }

  @Override
  public String toString() {
    String words = Ascii.toLowerCase(operator.name()).replace('_', ' ');
    return key + " " + words + (values.isEmpty() ? "" : " " + values);
  }
}
