package io.nodekeel.scheduling.validation;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The place of a field in an object, such as {@code spec.subGroups[2].parent}. Immutable. */
public final class FieldPath {
  static final FieldPath ROOT = new FieldPath(ImmutableList.of());
  static final FieldPath SPEC = ROOT.field("spec");
  static final FieldPath METADATA = ROOT.field("metadata");

  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z0-9]+");

  private final ImmutableList<Object> segments;

  private FieldPath(ImmutableList<Object> segments) {
    this.segments = segments;
  }

  /**
   * The way from the object to the field: a {@link String} for a key, an {@link Integer} for a
   * position in a list. Empty for the object itself.
   */
  public ImmutableList<Object> segments() {
    return segments;
  }

  FieldPath field(String... names) {
    return new FieldPath(ImmutableList.builder().addAll(segments).addAll(List.of(names)).build());
  }

  FieldPath index(int position) {
    return new FieldPath(ImmutableList.builder().addAll(segments).add(position).build());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FieldPath that && segments.equals(that.segments);
  }

  @Override
  public int hashCode() {
    return segments.hashCode();
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (Object segment : segments) {
      if (segment instanceof String name && PLAIN_NAME.matcher(name).matches()) {
        text.append(text.isEmpty() ? "" : ".").append(name);
      } else {
        text.append('[').append(segment).append(']');
      }
    }
    return text.toString();
  }
}
