package io.nodekeel.cli.manifest;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.nodes.NodeId;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.resolver.Resolver;

/** SnakeYAML's values for scalars, within the types that JSON, and so Kubernetes, has. */
final class ScalarConstructor extends SafeConstructor {
  private static final ImmutableSet<Tag> TYPES =
      ImmutableSet.of(Tag.NULL, Tag.BOOL, Tag.INT, Tag.FLOAT);

  /** YAML 1.1 and kubectl have these booleans too, and SnakeYAML leaves them out. */
  private static final ImmutableMap<String, Boolean> LETTERS =
      ImmutableMap.of("y", true, "Y", true, "n", false, "N", false);

  private final Resolver resolver = new Resolver();

  ScalarConstructor() {
    super(new LoaderOptions());
  }

  @Nullable Object valueOf(ScalarEvent scalar) {
    String text = scalar.getValue();
    if (scalar.getTag() == null ? !scalar.isPlain() : !isTyped(scalar.getTag())) {
      return text;
    } else if (LETTERS.containsKey(text)) {
      return LETTERS.get(text);
    }
    // kubectl takes octal numbers as YAML 1.2 spells them too.
    String spelled =
        text.startsWith("0o") && text.matches("0o[0-7]+") ? "0" + text.substring(2) : text;
    Tag tag = resolver.resolve(NodeId.scalar, spelled, /* implicit= */ true);
    // Unlike YAML 1.1, kubectl does not read 12:30 as a number in base 60.
    if (!TYPES.contains(tag) || text.contains(":")) {
      return text;
    }
    try {
      Object value =
          requireNonNull(yamlConstructors.get(tag))
              .construct(new ScalarNode(tag, spelled, null, null, scalar.getScalarStyle()));
      // kubectl does not quote what is too large for a number, such as the hash 12e4567.
      boolean overflows =
          (value instanceof BigInteger whole && whole.bitLength() > Long.SIZE)
              || (value instanceof Double real && real.isInfinite());
      return overflows ? text : value;
    } catch (NumberFormatException noDigits) {
      return text;
    }
  }

  private static boolean isTyped(String tag) {
    return TYPES.stream().anyMatch(type -> type.getValue().equals(tag));
  }
}
