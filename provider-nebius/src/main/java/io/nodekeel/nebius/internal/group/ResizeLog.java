package io.nodekeel.nebius.internal.group;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Ties each of a group's latest resizes to the version that it was first sent for, so that it takes
 * effect once at most.
 *
 * <p>Comparing counts is not enough: a deposed leader's request may come after its successor has
 * carried it out and the count has gone back. Nor is the idempotency key, which has to change with
 * the version in the request.
 */
final class ResizeLog {
  private static final int FORMAT = 1;

  /** More resizes than a group gets while one call can be in flight. */
  private static final int CAPACITY = 8;

  /** Stored as JSON under these very names, oldest first. */
  record Entries(int format, Map<String, Long> versionsByKey) {
    Entries {
      checkArgument(format == FORMAT);
      versionsByKey = ImmutableMap.copyOf(versionsByKey);
    }
  }

  private final StoredValue<Entries> store;

  ResizeLog(StateStore store, String groupId) {
    this.store = new StoredValue<>(store, "nebius.resizes." + groupId, Entries.class);
  }

  /**
   * Notes that the request is about to be sent, or throws if the group has changed since it first
   * was.
   */
  void beforeSending(Resize request, GroupResource group) throws CloudException {
    Map<String, Long> versions =
        new LinkedHashMap<>(store.read().map(Entries::versionsByKey).orElse(Map.of()));
    Long first = versions.putIfAbsent(request.key(), group.version());
    if (first == null) {
      store.write(
          new Entries(
              FORMAT,
              ImmutableMap.copyOf(
                  Iterables.skip(versions.entrySet(), Math.max(0, versions.size() - CAPACITY)))));
    } else if (group.version() > first) {
      throw new CloudException(
          CloudError.Kind.CONFLICT,
          group + " has changed since this request was first sent, which may have taken effect");
    }
  }
}
