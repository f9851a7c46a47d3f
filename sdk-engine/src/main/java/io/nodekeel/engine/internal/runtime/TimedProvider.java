package io.nodekeel.engine.internal.runtime;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Wraps a provider, and reports the length and the outcome of each call to it. Thread-safe. */
public final class TimedProvider implements CloudProvider {
  private final CloudProvider provider;
  private final TimingListener listener;
  private final Clock clock;

  public TimedProvider(CloudProvider provider, TimingListener listener, Clock clock) {
    this.provider = provider;
    this.listener = listener;
    this.clock = clock;
  }

  @Override
  public List<NodeGroup> nodeGroups() throws CloudException {
    return time("list", provider::nodeGroups, groups -> Optional.empty()).stream()
        .<NodeGroup>map(TimedGroup::new)
        .toList();
  }

  @Override
  public List<Finding> diagnose() throws CloudException {
    return provider.diagnose();
  }

  @Override
  public void close() {
    provider.close();
  }

  private interface Query<T> {
    T call() throws CloudException;
  }

  private interface Command {
    void run() throws CloudException;
  }

  private void time(String operation, Command command) throws CloudException {
    time(
        operation,
        () -> {
          command.run();
          return true;
        },
        done -> Optional.empty());
  }

  private <T> T time(
      String operation, Query<T> query, Function<T, Optional<CloudError.Kind>> failureIn)
      throws CloudException {
    Instant start = clock.instant();
    // The engine takes anything but a CloudException for a transient failure.
    Optional<CloudError.Kind> failure = Optional.of(CloudError.Kind.TRANSIENT);
    try {
      T answer = query.call();
      failure = failureIn.apply(answer);
      return answer;
    } catch (CloudException e) {
      failure = Optional.of(e.error().kind());
      throw e;
    } finally {
      listener.onCloudCall(operation, Duration.between(start, clock.instant()), failure);
    }
  }

  private final class TimedGroup implements NodeGroup {
    private final NodeGroup group;

    TimedGroup(NodeGroup group) {
      this.group = group;
    }

    @Override
    public String id() {
      return group.id();
    }

    @Override
    public GroupState refresh() throws CloudException {
      return time("refresh", group::refresh, state -> Optional.empty());
    }

    @Override
    public void advance() throws CloudException {
      time("advance", group::advance);
    }

    @Override
    public void advanceWithoutShrinking() throws CloudException {
      time("advance", group::advanceWithoutShrinking);
    }

    @Override
    public void grow(Resize request) throws CloudException {
      time("grow", () -> group.grow(request));
    }

    @Override
    public void withdraw(Resize request) throws CloudException {
      time("withdraw", () -> group.withdraw(request));
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) throws CloudException {
      return time(
          "delete",
          () -> group.delete(request),
          refused -> refused.values().stream().map(CloudError::kind).findFirst());
    }
  }
}
