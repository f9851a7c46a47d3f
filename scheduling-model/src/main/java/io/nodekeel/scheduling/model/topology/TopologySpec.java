package io.nodekeel.scheduling.model.topology;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The levels of a topology. */
@AutoValue
public abstract class TopologySpec extends KaiValue {
  /** The most levels that a topology may have. */
  public static final int MAX_LEVELS = 16;

  TopologySpec() {}

  /** A topology of these node labels, widest first. */
  public static TopologySpec ofLabels(String... nodeLabels) {
    return builder().setLevels(Stream.of(nodeLabels).map(TopologyLevel::of).toList()).build();
  }

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_TopologySpec.Builder().setLevels(List.of()).setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static TopologySpec fromJson(Builder builder) {
    return builder.build();
  }

  /** From 1 to 16 levels, widest first. After creation only their aliases may change. */
  @Required
  @Size(min = 1, max = MAX_LEVELS)
  @ValidationRule(
      value = "self.map(l, l.nodeLabel) == oldSelf.map(l, l.nodeLabel)",
      message = "the node labels cannot change, only their aliases")
  @ValidationRule(
      value = "self.all(a, self.exists_one(b, a.nodeLabel == b.nodeLabel))",
      message = "each node label may appear once")
  @ValidationRule(
      value =
          "self.all(l, l.nodeLabel != 'kubernetes.io/hostname') || self[size(self) - 1].nodeLabel == 'kubernetes.io/hostname'",
      message = "kubernetes.io/hostname may only be the last level")
  public abstract ImmutableList<TopologyLevel> getLevels();

  /** The position of the level with this node label or alias; 0 is the widest. */
  public final OptionalInt indexOf(String labelOrAlias) {
    ImmutableList<TopologyLevel> levels = getLevels();
    return IntStream.range(0, levels.size())
        .filter(
            i ->
                labelOrAlias.equals(levels.get(i).getNodeLabel())
                    || labelOrAlias.equals(levels.get(i).getAlias()))
        .findFirst();
  }

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link TopologySpec}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setLevels(List<TopologyLevel> levels);

    public abstract TopologySpec build();
  }
}
