package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import java.util.Collection;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A request to delete named instances, whose nodes are drained or never registered. Immutable. */
public final class Deletion {
  private final ImmutableSet<String> providerIds;
  private final String key;
  private final boolean belowMinimum;

  private Deletion(ImmutableSet<String> providerIds, String key, boolean belowMinimum) {
    this.belowMinimum = belowMinimum;
    checkArgument(!providerIds.isEmpty(), "a deletion names at least one instance");
    this.providerIds = providerIds;
    this.key = requireNonNull(key);
  }

  public static Deletion of(Collection<String> providerIds, String key) {
    return new Deletion(ImmutableSet.copyOf(providerIds), key, false);
  }

  /** A copy for which {@link #mayGoBelowMinimum} is true. */
  public Deletion belowMinimum() {
    return new Deletion(providerIds, key, true);
  }

  /**
   * Whether the user lets this request take the group below its minimum, because the instances are
   * about to be replaced. A provider that checks the minimum then leaves that check out.
   */
  public boolean mayGoBelowMinimum() {
    return belowMinimum;
  }

  public ImmutableSet<String> providerIds() {
    return providerIds;
  }

  /** A UUID that is the same on every repeat of this request, and on no other request. */
  public String key() {
    return key;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Deletion that
        && providerIds.equals(that.providerIds)
        && key.equals(that.key)
        && belowMinimum == that.belowMinimum;
  }

  @Override
  public int hashCode() {
    return Objects.hash(providerIds, key);
  }

  @Override
  public String toString() {
    return "delete " + providerIds;
  }
}
