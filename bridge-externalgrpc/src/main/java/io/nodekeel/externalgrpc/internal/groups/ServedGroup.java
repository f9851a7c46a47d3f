package io.nodekeel.externalgrpc.internal.groups;

import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;

import com.google.common.collect.Sets;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One group behind the bridge. Questions are answered from its last snapshot, so a group that fails
 * cannot end Cluster Autoscaler's loop for the others. Changes take turns with reads. Thread-safe.
 */
public final class ServedGroup {
  private static final Logger LOG = LoggerFactory.getLogger(ServedGroup.class);

  private final String id;
  private final NodeGroup group;
  private final BridgeContext context;
  private final SerialExecutor serial;
  private final Poller poll;

  /** The failure of growth that was already reported as accepted. */
  private final AtomicReference<@Nullable CloudException> untoldFailure = new AtomicReference<>();

  // Written on the serial executor only.
  private volatile @Nullable GroupSnapshot snapshot;
  private volatile Instant lastGrowthAt = Instant.MIN;

  ServedGroup(NodeGroup group, BridgeContext context) {
    id = group.id();
    this.group = group;
    this.context = context;
    serial = new SerialExecutor(context);
    poll = new Poller("Node group " + id, context, serial, this::read);
  }

  Optional<GroupSnapshot> snapshot() {
    return Optional.ofNullable(snapshot);
  }

  public GroupSnapshot current() throws CloudException {
    return snapshot().orElseThrow(() -> refusal(TRANSIENT, "has not been read yet"));
  }

  Optional<Future<?>> readIfDue() {
    return poll.startIfDue(context.refreshInterval());
  }

  /**
   * Grows from the size that Cluster Autoscaler was shown, so that a stale view cannot buy twice.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure.
  public void grow(int count, CallDeadline deadline) throws CloudException {
    if (count <= 0) {
      throw refusal(INVALID, "cannot grow by " + count);
    }
    CloudException earlier = untoldFailure.getAndSet(null);
    if (earlier != null) {
      throw refusal(earlier.error().kind(), "failed to grow last time: " + earlier.getMessage());
    }
    int from = current().state().targetSize();
    change(
            "grow by " + count,
            deadline,
            () -> {
              GroupSnapshot before = current();
              refuseIf(before.whyNotGrow(), "grow");
              if (count > before.state().maxSize() - from) {
                throw refusal(INVALID, "cannot grow by " + count + " with " + before.state());
              }
              Resize request = Resize.of(from, from + count, newKey());
              lastGrowthAt = context.now();
              send(before.state().toBuilder().targetSize(request.to()), () -> group.grow(request));
            })
        .ifPresent(
            late ->
                late.whenComplete((done, failure) -> untoldFailure.set((CloudException) failure)));
  }

  public void withdraw(int count, CallDeadline deadline) throws CloudException {
    if (count <= 0) {
      throw refusal(INVALID, "needs a negative change to lower its target");
    }
    change("withdraw " + count, deadline, () -> withdrawInLane(count));
  }

  public void delete(Set<String> providerIds, CallDeadline deadline) throws CloudException {
    if (providerIds.isEmpty() || providerIds.contains("")) {
      throw refusal(INVALID, "deletes only nodes that are named by their provider ID");
    }
    Set<String> standIns = Sets.filter(providerIds, GroupSnapshot::isStandIn);
    Set<String> machines = Sets.difference(providerIds, standIns);
    change(
        "delete " + providerIds,
        deadline,
        () -> {
          int failed = (int) standIns.stream().filter(current()::holds).count();
          if (failed > 0) {
            withdrawInLane(failed);
          }
          if (!machines.isEmpty()) {
            deleteInLane(machines);
          }
        });
  }

  private void withdrawInLane(int count) throws CloudException {
    GroupSnapshot before = current();
    if (count > before.unfulfilled()) {
      throw refusal(CONFLICT, "cannot withdraw " + count + " with " + before.state());
    }
    int to = shrunkTarget(before, count);
    Resize request = Resize.of(before.state().targetSize(), to, newKey());
    send(before.state().toBuilder().targetSize(to), () -> group.withdraw(request));
  }

  private void deleteInLane(Set<String> providerIds) throws CloudException {
    GroupSnapshot before = current();
    int to = shrunkTarget(before, (int) providerIds.stream().filter(before::counts).count());
    Deletion request = Deletion.of(providerIds, newKey());
    send(
        before.state().toBuilder()
            .targetSize(to)
            .instances(
                before.state().instances().stream()
                    .map(
                        each ->
                            providerIds.contains(each.providerId())
                                ? Instance.of(each.providerId(), Instance.State.DELETING)
                                : each)
                    .toList()),
        () -> {
          Map<String, CloudError> refused = group.delete(request);
          if (!refused.isEmpty()) {
            throw refusal(refused.values().iterator().next().kind(), "kept " + refused);
          }
        });
  }

  private int shrunkTarget(GroupSnapshot before, int count) throws CloudException {
    refuseIf(before.whyNotShrink(), "shrink");
    int target = before.state().targetSize() - count;
    if (count > 0 && target < before.state().minSize()) {
      throw refusal(INVALID, "cannot shrink by " + count + " with " + before.state());
    }
    return target;
  }

  /**
   * Runs a change on the serial executor. If Cluster Autoscaler's time runs out, one that has not
   * begun is called off. One that has is reported as accepted: told otherwise, Cluster Autoscaler
   * would buy the same nodes elsewhere, or let pods back onto a machine that is being deleted.
   *
   * @return the change, if it is still under way
   */
  private Optional<CompletableFuture<?>> change(
      String what, CallDeadline deadline, SerialExecutor.Work work) throws CloudException {
    AtomicBoolean claimed = new AtomicBoolean();
    CompletableFuture<?> result =
        serial.submit(
            () -> {
              if (!claimed.getAndSet(true)) {
                runLogged(what, work);
              }
            });
    if (deadline.await(result)) {
      return Optional.empty();
    }
    if (!claimed.getAndSet(true)) {
      throw refusal(TRANSIENT, "is busy with an earlier call, so nothing was changed");
    }
    return Optional.of(result);
  }

  private void runLogged(String what, SerialExecutor.Work work) throws CloudException {
    try {
      work.run();
      LOG.info("Node group {} is to {}", id, what);
    } catch (CloudException e) {
      LOG.warn("Node group {} did not {}: {}", id, what, e.error());
      throw e;
    }
  }

  /** Shows the expected outcome during the call, and afterwards whatever the cloud says. */
  private void send(GroupState.Builder expected, SerialExecutor.Work call) throws CloudException {
    GroupSnapshot before = current();
    snapshot = new GroupSnapshot(id, expected.build(), before.observedAt(), lastGrowthAt, context);
    try {
      repeatIfUnsure(call);
    } catch (CloudException e) {
      snapshot = before;
      throw e;
    } finally {
      poll.runInLane();
    }
  }

  /**
   * Cluster Autoscaler never repeats a request, so a lost reply is made up for here, with the same
   * key.
   */
  private static void repeatIfUnsure(SerialExecutor.Work call) throws CloudException {
    try {
      SerialExecutor.contain(call);
    } catch (CloudException e) {
      if (e.error().kind() != TRANSIENT || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      SerialExecutor.contain(call);
    }
  }

  private void read() throws CloudException {
    Instant startedAt = context.now();
    try {
      // The bridge cannot see pods, so it can never rule out that shrinking would hit a protected
      // one.
      group.advanceWithoutShrinking();
    } finally {
      // The group is read even if its pending work failed to advance.
      snapshot = new GroupSnapshot(id, group.refresh(), startedAt, lastGrowthAt, context);
    }
  }

  private void refuseIf(Optional<String> cause, String verb) throws CloudException {
    if (cause.isPresent()) {
      throw refusal(CONFLICT, "cannot " + verb + " now: " + cause.get());
    }
  }

  private CloudException refusal(CloudError.Kind kind, String predicate) {
    return new CloudException(kind, "node group " + id + " " + predicate);
  }

  private static String newKey() {
    return UUID.randomUUID().toString();
  }
}
