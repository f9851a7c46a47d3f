package io.nodekeel.engine.internal;

import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Cluster;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the cluster, the provider and the state store, and blocks every change once this process
 * has lost leadership. Leadership is checked right before each call, on the calling thread.
 */
public final class Fence {
  private static final String NOT_LEADING = "this autoscaler does not lead";

  private final BooleanSupplier leads;

  public Fence(BooleanSupplier leads) {
    this.leads = leads;
  }

  boolean isOpen() {
    return leads.getAsBoolean();
  }

  public StateStore around(StateStore store) {
    return new StateStore() {
      @Override
      public Optional<String> read(String key) throws IOException {
        return store.read(key);
      }

      @Override
      public boolean compareAndSet(
          String key, @Nullable String expected, @Nullable String replacement) throws IOException {
        checkLeading();
        return store.compareAndSet(key, expected, replacement);
      }
    };
  }

  CloudProvider around(CloudProvider provider) {
    return new CloudProvider() {
      @Override
      public List<NodeGroup> nodeGroups() throws CloudException {
        return provider.nodeGroups().stream().<NodeGroup>map(FencedGroup::new).toList();
      }

      @Override
      public List<Finding> diagnose() throws CloudException {
        return provider.diagnose();
      }

      @Override
      public void close() {
        provider.close();
      }
    };
  }

  Cluster around(Cluster cluster) {
    return new FencedCluster(cluster);
  }

  private void checkLeading() throws IOException {
    if (!isOpen()) {
      throw new IOException(NOT_LEADING);
    }
  }

  private void checkLeadingForCloud() throws CloudException {
    if (!isOpen()) {
      throw new CloudException(CloudError.Kind.CONFLICT, NOT_LEADING);
    }
  }

  private final class FencedGroup implements NodeGroup {
    private final NodeGroup group;

    FencedGroup(NodeGroup group) {
      this.group = group;
    }

    @Override
    public String id() {
      return group.id();
    }

    @Override
    public GroupState refresh() throws CloudException {
      return group.refresh();
    }

    @Override
    public void advance() throws CloudException {
      if (isOpen()) {
        group.advance();
      }
    }

    @Override
    public void advanceWithoutShrinking() throws CloudException {
      if (isOpen()) {
        group.advanceWithoutShrinking();
      }
    }

    @Override
    public void grow(Resize request) throws CloudException {
      checkLeadingForCloud();
      group.grow(request);
    }

    @Override
    public void withdraw(Resize request) throws CloudException {
      checkLeadingForCloud();
      group.withdraw(request);
    }

    @Override
    public Map<String, CloudError> delete(Deletion request) throws CloudException {
      checkLeadingForCloud();
      return group.delete(request);
    }
  }

  private final class FencedCluster implements Cluster {
    private final Cluster cluster;

    FencedCluster(Cluster cluster) {
      this.cluster = cluster;
    }

    @Override
    public Optional<ClusterState> observe() {
      return cluster.observe();
    }

    @Override
    public Subscription watch(Runnable onChange) {
      return cluster.watch(onChange);
    }

    @Override
    public Optional<Node> readNode(String providerId) throws IOException {
      return cluster.readNode(providerId);
    }

    @Override
    public void taint(String nodeName, Taint taint) throws IOException {
      checkLeading();
      cluster.taint(nodeName, taint);
    }

    @Override
    public void untaint(String nodeName, String key) throws IOException {
      checkLeading();
      cluster.untaint(nodeName, key);
    }

    @Override
    public boolean evict(Pod pod) throws IOException {
      checkLeading();
      return cluster.evict(pod);
    }

    @Override
    public Optional<String> evictOrExplain(Pod pod) throws IOException {
      checkLeading();
      return cluster.evictOrExplain(pod);
    }

    @Override
    public boolean excludeFromLoadBalancers(String nodeName) throws IOException {
      checkLeading();
      return cluster.excludeFromLoadBalancers(nodeName);
    }

    @Override
    public void restoreToLoadBalancers(String nodeName) throws IOException {
      checkLeading();
      cluster.restoreToLoadBalancers(nodeName);
    }

    @Override
    public boolean nominate(Pod pod, String nodeName) throws IOException {
      checkLeading();
      return cluster.nominate(pod, nodeName);
    }

    @Override
    public void withdrawNomination(Pod pod) throws IOException {
      checkLeading();
      cluster.withdrawNomination(pod);
    }

    @Override
    public List<String> detachingVolumes(String nodeName) throws IOException {
      return cluster.detachingVolumes(nodeName);
    }
  }
}
