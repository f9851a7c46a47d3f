package io.nodekeel.scheduling.client;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a set of informers watches. Immutable. */
public final class InformerOptions {
  final @Nullable String namespace;
  final @Nullable String labelSelector;
  final Duration resyncPeriod;

  private InformerOptions(
      @Nullable String namespace, @Nullable String labelSelector, Duration resyncPeriod) {
    this.namespace = namespace;
    this.labelSelector = labelSelector;
    this.resyncPeriod = resyncPeriod;
  }

  /** Every object in every namespace, without resync. */
  public static InformerOptions all() {
    return new InformerOptions(null, null, Duration.ZERO);
  }

  /** Limits the namespaced kinds to one namespace. */
  public InformerOptions inNamespace(String namespace) {
    return new InformerOptions(requireNonNull(namespace), labelSelector, resyncPeriod);
  }

  /** Limits all kinds to the objects that a selector such as {@code tier=gold,!trial} matches. */
  public InformerOptions withLabelSelector(String labelSelector) {
    return new InformerOptions(namespace, requireNonNull(labelSelector), resyncPeriod);
  }

  /** Sends the handlers an update for every cached object this often. Zero means never. */
  public InformerOptions withResyncPeriod(Duration resyncPeriod) {
    checkArgument(!resyncPeriod.isNegative(), "the resync period %s is negative", resyncPeriod);
    return new InformerOptions(namespace, labelSelector, resyncPeriod);
  }
}
