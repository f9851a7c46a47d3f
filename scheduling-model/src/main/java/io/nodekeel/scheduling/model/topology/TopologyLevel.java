package io.nodekeel.scheduling.model.topology;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.google.auto.value.AutoValue;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.nodekeel.scheduling.internal.Syntax;
import io.nodekeel.scheduling.model.KaiValue;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One level of a topology. */
@AutoValue
public abstract class TopologyLevel extends KaiValue {

  TopologyLevel() {}

  /** A level without an alias. */
  public static TopologyLevel of(String nodeLabel) {
    return builder().setNodeLabel(nodeLabel).build();
  }

  /** A builder with nothing set. */
  public static Builder builder() {
    return new AutoValue_TopologyLevel.Builder().setUnknownFields(Map.of());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static TopologyLevel fromJson(Builder builder) {
    return builder.build();
  }

  /** The node label whose value names a node's domain at this level. */
  @Required
  @Size(min = 1, max = Syntax.LABEL_KEY_LENGTH)
  @Pattern(Syntax.LABEL_KEY)
  public abstract String getNodeLabel();

  /** A second name by which constraints may refer to the level. */
  @Size(min = 1, max = Syntax.LABEL_KEY_LENGTH)
  @Pattern(Syntax.LABEL_KEY)
  public abstract @Nullable String getAlias();

  /** A builder that starts from this value, unknown fields included. */
  public abstract Builder toBuilder();

  /** Builds a {@link TopologyLevel}; its getters describe the fields. */
  @AutoValue.Builder
  public abstract static class Builder extends KaiValue.Builder<Builder> {
    Builder() {}

    @JsonCreator
    static Builder forJson() {
      return builder();
    }

    public abstract Builder setNodeLabel(String nodeLabel);

    public abstract Builder setAlias(@Nullable String alias);

    public abstract TopologyLevel build();
  }
}
