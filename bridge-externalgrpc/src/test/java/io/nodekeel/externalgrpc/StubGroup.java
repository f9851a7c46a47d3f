package io.nodekeel.externalgrpc;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A group between 0 and 10 that notes its calls, and fails or hangs on demand. */
final class StubGroup implements NodeGroup {
  final List<String> calls = new CopyOnWriteArrayList<>();
  final List<String> keys = new CopyOnWriteArrayList<>();
  final Queue<CloudError.Kind> changeFailures = new ConcurrentLinkedQueue<>();
  volatile CountDownLatch gate = new CountDownLatch(0);
  volatile RuntimeException readFailure;
  volatile Map<String, CloudError> refusals = Map.of();
  private final String id;
  private volatile GroupState state;

  StubGroup(String id, String... running) {
    this.id = id;
    state =
        GroupState.builder(0, 10)
            .targetSize(running.length)
            .instances(
                Stream.of(running).map(name -> Instance.of(name, Instance.State.RUNNING)).toList())
            .build();
  }

  void edit(UnaryOperator<GroupState.Builder> change) {
    state = change.apply(state.toBuilder()).build();
  }

  List<String> changes() {
    return calls.stream().filter(call -> call.contains(" ")).toList();
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public void advance() {
    calls.add("advance");
  }

  @Override
  public void advanceWithoutShrinking() {
    calls.add("advanceWithoutShrinking");
  }

  @Override
  public GroupState refresh() throws CloudException {
    enter("refresh");
    if (readFailure != null) {
      throw readFailure;
    }
    return state;
  }

  @Override
  public void grow(Resize request) throws CloudException {
    resize("grow ", request);
  }

  @Override
  public void withdraw(Resize request) throws CloudException {
    resize("withdraw ", request);
  }

  @Override
  public Map<String, CloudError> delete(Deletion request) throws CloudException {
    change(request.toString(), request.key());
    List<Instance> left =
        state.instances().stream()
            .filter(
                each ->
                    refusals.containsKey(each.providerId())
                        || !request.providerIds().contains(each.providerId()))
            .toList();
    int gone = state.instances().size() - left.size();
    edit(group -> group.instances(left).targetSize(state.targetSize() - gone));
    return refusals;
  }

  private void resize(String verb, Resize request) throws CloudException {
    change(verb + request, request.key());
    if (state.targetSize() != request.from() && state.targetSize() != request.to()) {
      throw new CloudException(CloudError.Kind.CONFLICT, "the target is " + state.targetSize());
    }
    edit(group -> group.targetSize(request.to()));
  }

  private void change(String call, String key) throws CloudException {
    keys.add(key);
    enter(call);
    CloudError.Kind failure = changeFailures.poll();
    if (failure != null) {
      throw new CloudException(failure, "the cloud says no");
    }
  }

  private void enter(String call) throws CloudException {
    calls.add(call);
    try {
      gate.await();
    } catch (InterruptedException e) {
      calls.add("interrupted");
      throw new CloudException(CloudError.Kind.TRANSIENT, "interrupted", e);
    }
  }
}
