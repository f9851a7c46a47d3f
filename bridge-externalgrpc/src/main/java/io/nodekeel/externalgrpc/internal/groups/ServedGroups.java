package io.nodekeel.externalgrpc.internal.groups;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.NodeGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The provider's groups, as last listed. A failed listing keeps the last one. Thread-safe. */
public final class ServedGroups {
  private static final Duration LISTING_INTERVAL = Duration.ofMinutes(1);

  private final CloudProvider provider;
  private final BridgeContext context;
  private final Poller listing;
  private volatile @Nullable ImmutableMap<String, ServedGroup> groups;

  public ServedGroups(CloudProvider provider, BridgeContext context) {
    this.provider = provider;
    this.context = context;
    listing = new Poller("The node groups", context, new SerialExecutor(context), this::list);
  }

  /**
   * Starts the reads that are due and waits for those alone, so a hung group delays one answer.
   *
   * @throws CloudException if the groups have never been listed; Cluster Autoscaler would take an
   *     empty list to mean that there are none
   */
  public void refresh(CallDeadline deadline) throws CloudException {
    Optional<Future<?>> started = listIfDue();
    if (started.isPresent()) {
      deadline.await(started.get());
    }
    if (groups == null) {
      throw new CloudException(
          CloudError.Kind.TRANSIENT,
          "the node groups are not listed yet" + listing.failure().map(e -> ": " + e).orElse(""));
    }
    for (Future<?> read : readThoseDue()) {
      deadline.await(read);
    }
  }

  /** Starts the reads that are due. */
  public void keepUp() {
    listIfDue();
    readThoseDue();
  }

  /** The groups that have been read at least once. */
  public List<GroupSnapshot> snapshots() {
    return all().values().stream().flatMap(group -> group.snapshot().stream()).toList();
  }

  public ServedGroup get(String id) throws CloudException {
    ServedGroup group = all().get(id);
    if (group == null) {
      throw new CloudException(CloudError.Kind.NOT_FOUND, "there is no node group '" + id + "'");
    }
    return group;
  }

  public Optional<GroupSnapshot> ownerOf(String providerId) {
    return snapshots().stream().filter(snapshot -> snapshot.holds(providerId)).findAny();
  }

  private ImmutableMap<String, ServedGroup> all() {
    ImmutableMap<String, ServedGroup> listed = groups;
    return listed == null ? ImmutableMap.of() : listed;
  }

  private Optional<Future<?>> listIfDue() {
    return listing.startIfDue(groups == null ? Duration.ZERO : LISTING_INTERVAL);
  }

  private List<Future<?>> readThoseDue() {
    List<Future<?>> started = new ArrayList<>();
    all().values().forEach(group -> group.readIfDue().ifPresent(started::add));
    return started;
  }

  /**
   * The first {@code NodeGroup} object of each group is kept, since only it is sure to know of the
   * changes made through it.
   */
  private void list() throws CloudException {
    ImmutableMap.Builder<String, ServedGroup> listed = ImmutableMap.builder();
    for (NodeGroup group : provider.nodeGroups()) {
      ServedGroup known = all().get(group.id());
      listed.put(group.id(), known != null ? known : new ServedGroup(group, context));
    }
    groups = listed.buildOrThrow();
  }
}
