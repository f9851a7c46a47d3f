package io.nodekeel.kubernetes;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Cluster;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.api.DetachingVolumes;
import io.nodekeel.kubernetes.internal.api.LoadBalancerExclusions;
import io.nodekeel.kubernetes.internal.api.NodeReads;
import io.nodekeel.kubernetes.internal.api.NodeTaints;
import io.nodekeel.kubernetes.internal.api.PodEvictions;
import io.nodekeel.kubernetes.internal.api.PodNominations;
import io.nodekeel.kubernetes.internal.api.ReadFailure;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import io.nodekeel.kubernetes.internal.watch.ClusterInformer;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A live Kubernetes cluster, as the engine sees and changes it. Batch schedulers and Dynamic
 * Resource Allocation are used wherever the API server has them. Thread-safe.
 */
public final class KubernetesCluster implements Cluster, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KubernetesCluster.class);

  private final ApiServer server;
  private final ClusterView view;
  private final ClusterInformer informer;
  private final NodeReads reads;
  private final NodeTaints taints;
  private final PodEvictions evictions;
  private final LoadBalancerExclusions exclusions;
  private final DetachingVolumes volumes;
  private final PodNominations nominations;

  private KubernetesCluster(
      KubernetesClient client,
      Settings settings,
      Clock clock,
      Consumer<ObjectWarning> objectWarnings) {
    ObjectParser parser = new ObjectParser(settings);
    server = new ApiServer(client);
    view = new ClusterView(parser, ViewMode.AUTOSCALER, clock);
    informer = new ClusterInformer(server, parser, view, objectWarnings);
    reads = new NodeReads(server, parser, view, clock);
    taints = new NodeTaints(server);
    evictions = new PodEvictions(server, view);
    exclusions = new LoadBalancerExclusions(server);
    volumes = new DetachingVolumes(server, view);
    nominations = new PodNominations(server);
  }

  /**
   * Begins to follow the cluster, without blocking. It keeps trying while the API server is down or
   * refuses. Malformed objects are logged.
   *
   * @param client stays the host's, and must be open until this is closed
   * @param settings from which those of {@link #settings} are read
   */
  public static KubernetesCluster start(KubernetesClient client, Settings settings, Clock clock) {
    return start(client, settings, clock, warning -> LOG.warn("{}", warning.message()));
  }

  /** {@code objectWarnings} must be quick. It hears of each object and cause once. */
  static KubernetesCluster start(
      KubernetesClient client,
      Settings settings,
      Clock clock,
      Consumer<ObjectWarning> objectWarnings) {
    KubernetesCluster cluster =
        new KubernetesCluster(client, settings, requireNonNull(clock), objectWarnings);
    cluster.informer.start();
    return cluster;
  }

  /** The settings that are read, with their full keys. */
  public static ImmutableList<Setting<?>> settings() {
    return ObjectParser.SETTINGS;
  }

  @Override
  public Optional<ClusterState> observe() {
    return informer.state();
  }

  @Override
  public Subscription watch(Runnable onChange) {
    return informer.watch(onChange);
  }

  @Override
  public Optional<Node> readNode(String providerId) throws IOException {
    return reads.read(providerId);
  }

  @Override
  public void taint(String nodeName, Taint taint) throws IOException {
    taints.set(nodeName, taint);
  }

  @Override
  public void untaint(String nodeName, String key) throws IOException {
    taints.remove(nodeName, key);
  }

  @Override
  public boolean evict(Pod pod) throws IOException {
    return evictOrExplain(pod).isEmpty();
  }

  @Override
  public Optional<String> evictOrExplain(Pod pod) throws IOException {
    return evictions.evictOrExplain(pod);
  }

  @Override
  public boolean excludeFromLoadBalancers(String nodeName) throws IOException {
    return exclusions.exclude(nodeName);
  }

  @Override
  public void restoreToLoadBalancers(String nodeName) throws IOException {
    exclusions.restore(nodeName);
  }

  @Override
  public List<String> detachingVolumes(String nodeName) throws IOException {
    return volumes.on(nodeName);
  }

  @Override
  public boolean nominate(Pod pod, String nodeName) throws IOException {
    Optional<PodInfo> watched = watched(pod);
    return watched.isPresent()
        && nominations.set(watched.get(), pod.nominatedNode().orElse(""), requireNonNull(nodeName));
  }

  @Override
  public void withdrawNomination(Pod pod) throws IOException {
    Optional<PodInfo> watched = watched(pod);
    if (watched.isPresent()) {
      nominations.set(watched.get(), pod.nominatedNode().orElse(""), null);
    }
  }

  private Optional<PodInfo> watched(Pod pod) {
    return view.find(Kinds.POD, pod.id())
        .filter(info -> info.awaitsNode() && info.createdAt().equals(pod.createdAt()));
  }

  /** Ends the watches and our threads. The client stays open. */
  @Override
  public void close() {
    informer.close();
  }

  Optional<ObjectReference> podReference(String podId) {
    return view.find(Kinds.POD, podId).map(pod -> Kinds.POD.reference(podId, pod.uid()));
  }

  Optional<ObjectReference> nodeReference(String nodeName) {
    return view.find(Kinds.NODE, nodeName).map(node -> Kinds.NODE.reference(nodeName, node.uid()));
  }

  /** What the objects that ask for room should be told, given the latest pass. */
  List<StatusUpdate> statusUpdates(PassResult pass) {
    return informer.state().isEmpty() || pass.skipped().isPresent()
        ? List.of()
        : view.statusUpdates(
            pass.snapshot().cluster().capacityRequests(), pass.plan().capacityRequests());
  }

  void patchStatus(StatusUpdate update) {
    server.patchStatus(update);
  }

  /** Why the view is withheld, or is not following the API server. */
  Optional<String> trouble() {
    return informer.trouble();
  }

  /** Sentences on each kind that cannot be read, and without which the rest is scaled. */
  List<String> warnings() {
    return informer.unreadableKinds().stream().map(ReadFailure::warning).toList();
  }
}
