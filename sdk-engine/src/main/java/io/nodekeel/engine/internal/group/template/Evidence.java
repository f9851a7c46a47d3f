package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What was observed on one real node, used to correct its group's template.
 *
 * @param fingerprint the fingerprint of the template that the group declared when the node was
 *     first seen
 * @param seenAt when it was first seen, from which the evidence ages
 * @param shape the node without its name, and without taints that only say what state it is in
 * @param overhead what its node-bound pods take
 * @param daemons the DaemonSets that {@code overhead} may include
 */
record Evidence(
    String node,
    Instant createdAt,
    String fingerprint,
    Instant seenAt,
    ImmutableSet<Trait> traits,
    NodeShape shape,
    Overhead overhead,
    List<PodShape> daemons) {
  static final Comparator<Evidence> NEWEST_FIRST =
      Comparator.comparing(Evidence::createdAt).thenComparing(Evidence::node).reversed();

  private static final Duration NEW_FOR = Duration.ofMinutes(5);

  /** What decides how far the evidence is trusted. The names are stored. */
  enum Trait {
    /** It was seen starting, so nobody had changed it yet. */
    WATCHED,
    /** It has had its whole provision-timeout, so what it lacks is not merely late. */
    SETTLED,
    /** It registered with all of its taints. */
    BORN_TAINTED,
    /** A pending pod waited in vain for a label or resource to appear on it. */
    DISAPPOINTED,
    /** It was seen with devices and none of them in use, when drivers list all that they know. */
    DEVICES_IDLE,
    /** It is a template that release 0.1 had already concluded from real nodes. */
    CONCLUDED
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }

  Evidence withSeenAt(Instant time) {
    return new Evidence(node, createdAt, fingerprint, time, traits, shape, overhead, daemons);
  }

  /** This evidence, as if the node had not yet had all its time. */
  Evidence unsettled() {
    return new Evidence(
        node,
        createdAt,
        fingerprint,
        seenAt,
        Sets.immutableEnumSet(
            Sets.difference(traits, EnumSet.of(Trait.SETTLED, Trait.DISAPPOINTED))),
        shape,
        overhead,
        daemons);
  }

  Evidence withShape(NodeShape other) {
    return new Evidence(node, createdAt, fingerprint, seenAt, traits, other, overhead, daemons);
  }

  /** Whether it was first seen before anyone is likely to have changed it. */
  boolean wasSeenNew() {
    return is(Trait.WATCHED) || Duration.between(createdAt, seenAt).compareTo(NEW_FOR) < 0;
  }

  /** The overhead that no DaemonSet of a node with this template accounts for. */
  Overhead overheadBeyondDaemons(NodeShape template) {
    return overhead.beyond(Overhead.ofDaemons(daemons, template));
  }

  /**
   * This evidence, brought up to date with a later look at the same node. Keeps the best that the
   * node has offered, since a later loss comes from a fault or an operator and says nothing about
   * new nodes.
   */
  Evidence updatedBy(Evidence later, Map<String, String> declaredLabels) {
    boolean lostGpus = later.shape.gpus() < shape.gpus();
    // NVIDIA's GPU operator may repartition a starting node's GPUs, so the larger amounts are kept
    // only once the node has settled.
    NodeShape.Builder best =
        later.is(Trait.SETTLED) ? withLargerAmounts(later.shape) : later.shape.toBuilder();
    best.labels(shape.labels());
    Map<String, Integer> limits = new HashMap<>(shape.volumeLimits());
    limits.putAll(later.shape.volumeLimits());
    best.volumeLimits(limits);
    boolean keepsIdleLook = is(Trait.DEVICES_IDLE) && !later.is(Trait.DEVICES_IDLE);
    boolean mayHaveLost = keepsIdleLook || later.is(Trait.SETTLED);
    best.devices(
        mayHaveLost
            ? DeviceEvidence.best(
                shape.devices(),
                later.shape.devices(),
                /* preferEarlier= */ keepsIdleLook || lostGpus)
            : later.shape.devices());
    if (!(lostGpus && later.is(Trait.SETTLED))) {
      later
          .shape
          .labels()
          .forEach(
              (key, value) -> {
                if (!declaredLabels.containsKey(key)
                    || !Objects.equals(declaredLabels.get(key), shape.labels().get(key))) {
                  best.label(key, value);
                }
              });
    }
    best.taints(shape.taints().stream().filter(later.shape.taints()::contains).toList());
    Set<Trait> all = EnumSet.noneOf(Trait.class);
    all.addAll(traits);
    all.addAll(
        Sets.intersection(
            later.traits, EnumSet.of(Trait.SETTLED, Trait.DISAPPOINTED, Trait.DEVICES_IDLE)));
    return new Evidence(
        node,
        createdAt,
        fingerprint,
        seenAt,
        Sets.immutableEnumSet(all),
        best.build(),
        later.overhead,
        later.daemons);
  }

  private NodeShape.Builder withLargerAmounts(NodeShape later) {
    Resources before = shape.allocatable();
    NodeShape withMoreGpus = later.gpus() < shape.gpus() ? shape : later;
    return withMoreGpus.toBuilder()
        .allocatable(before.plus(later.allocatable().minus(before)))
        .maxPods(Math.max(shape.maxPods(), later.maxPods()));
  }
}
