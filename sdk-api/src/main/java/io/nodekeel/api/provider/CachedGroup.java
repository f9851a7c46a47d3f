package io.nodekeel.api.provider;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One group of an {@link InstanceCache}: a listing, and the writes that it does not show yet. */
final class CachedGroup {
  /** The sequence orders events even when the clock stands still or jumps. */
  record Stamp(long sequence, Instant time) {}

  private record Write<T>(T value, Stamp stamp) {}

  private final Duration lag;
  private final Map<String, Write<Instance.State>> instanceWrites = new LinkedHashMap<>();
  private @Nullable Write<Integer> targetWrite;
  private InstanceCache.Contents listing =
      new InstanceCache.Contents(0, ImmutableList.of(), Instant.EPOCH);
  private InstanceCache.Contents contents = listing;
  private long listingSequence;

  CachedGroup(Duration lag) {
    this.lag = lag;
  }

  InstanceCache.Contents contents() {
    return contents;
  }

  void accept(InstanceCache.Contents newer, Stamp started) {
    if (started.sequence() < listingSequence) {
      return;
    }
    listing = newer;
    listingSequence = started.sequence();
    // Keep a write for the whole lag even if a listing confirms it, since the next listing may be
    // older.
    instanceWrites.values().removeIf(write -> isSettled(write, started));
    if (targetWrite != null && isSettled(targetWrite, started)) {
      targetWrite = null;
    }
    overlay();
  }

  void writeTarget(int targetSize, Stamp stamp) {
    checkArgument(targetSize >= 0, "the target size is negative: %s", targetSize);
    targetWrite = new Write<>(targetSize, stamp);
    overlay();
  }

  void writeCreated(Collection<String> providerIds, Stamp stamp) {
    Set<String> added = new LinkedHashSet<>(providerIds);
    contents.instances().forEach(instance -> added.remove(instance.providerId()));
    added.forEach(id -> instanceWrites.put(id, new Write<>(Instance.State.CREATING, stamp)));
    writeTarget(contents.targetSize() + added.size(), stamp);
  }

  void writeDeleted(Collection<String> providerIds, Stamp stamp) {
    Set<String> named = new HashSet<>(providerIds);
    int deleted = 0;
    for (Instance instance : contents.instances()) {
      if (named.remove(instance.providerId())) {
        instanceWrites.put(instance.providerId(), new Write<>(Instance.State.DELETING, stamp));
        deleted += instance.state() == Instance.State.DELETING ? 0 : 1;
      }
    }
    if (deleted == 0) {
      // Do not renew the write for a repeated call, or it would hide for longer a change of the
      // target that someone else made.
      overlay();
    } else {
      writeTarget(Math.max(0, contents.targetSize() - deleted), stamp);
    }
  }

  private boolean isSettled(Write<?> write, Stamp listingStarted) {
    return listingStarted.sequence() > write.stamp().sequence()
        && !listingStarted.time().isBefore(write.stamp().time().plus(lag));
  }

  private void overlay() {
    int targetSize = targetWrite == null ? listing.targetSize() : targetWrite.value();
    ImmutableList<Instance> instances =
        instanceWrites.isEmpty() ? listing.instances() : overlaidInstances();
    contents = new InstanceCache.Contents(targetSize, instances, listing.listedAt());
  }

  private ImmutableList<Instance> overlaidInstances() {
    Map<String, Write<Instance.State>> unlisted = new LinkedHashMap<>(instanceWrites);
    ImmutableList.Builder<Instance> instances = ImmutableList.builder();
    for (Instance instance : listing.instances()) {
      Write<Instance.State> write = unlisted.remove(instance.providerId());
      boolean deleting = write != null && write.value() == Instance.State.DELETING;
      instances.add(
          deleting ? Instance.of(instance.providerId(), Instance.State.DELETING) : instance);
    }
    unlisted.forEach(
        (providerId, write) -> {
          if (write.value() == Instance.State.CREATING) {
            instances.add(Instance.of(providerId, Instance.State.CREATING));
          }
        });
    return instances.build();
  }
}
