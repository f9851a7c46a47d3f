package io.nodekeel.scheduling.client;

import static com.google.common.base.Preconditions.checkState;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.nodekeel.scheduling.model.KaiResource;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.config.KaiConfig;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.shard.SchedulingShard;
import io.nodekeel.scheduling.model.topology.Topology;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * One shared informer for each kind that is asked for. Thread-safe.
 *
 * <pre>{@code
 * try (KaiInformers informers = kai.newInformers()) {
 *   Lister<PodGroup> podGroups = informers.podGroups().lister();
 *   informers.start().get(30, SECONDS);
 *   podGroups.byIndex(Index.POD_GROUPS_BY_QUEUE, "research");
 * }
 * }</pre>
 */
public final class KaiInformers implements AutoCloseable {
  private final KubernetesClient client;
  private final InformerOptions options;
  private final Map<Class<?>, Informer<?>> informers = new LinkedHashMap<>();
  private boolean closed;

  KaiInformers(KubernetesClient client, InformerOptions options) {
    this.client = client;
    this.options = options;
  }

  /** The informer of Queues. */
  public Informer<Queue> queues() {
    return of(Queue.class);
  }

  /** The informer of PodGroups. */
  public Informer<PodGroup> podGroups() {
    return of(PodGroup.class);
  }

  /** The informer of BindRequests. */
  public Informer<BindRequest> bindRequests() {
    return of(BindRequest.class);
  }

  /** The informer of Topologies. */
  public Informer<Topology> topologies() {
    return of(Topology.class);
  }

  /** The informer of Configs. */
  public Informer<KaiConfig> configs() {
    return of(KaiConfig.class);
  }

  /** The informer of SchedulingShards. */
  public Informer<SchedulingShard> schedulingShards() {
    return of(SchedulingShard.class);
  }

  /**
   * The informer of a kind. The first call makes it, and the next {@link #start} starts it.
   *
   * @throws IllegalStateException if this is closed
   */
  @SuppressWarnings("unchecked") // Each informer is stored under its own kind.
  public synchronized <T extends KaiResource<?, ?>> Informer<T> of(Class<T> kind) {
    checkState(!closed, "the informers are closed");
    return (Informer<T>)
        informers.computeIfAbsent(kind, unused -> new Informer<>(kind, watch(kind)));
  }

  /**
   * Starts the informers that have been asked for and are not running yet.
   *
   * @return completes when all their caches are filled, or fails if a kind cannot be listed, for
   *     example because its CRD is missing. Either way they keep trying, with a back-off, until
   *     they are closed; after a failure, call this again to wait for the next try.
   * @throws IllegalStateException if this is closed
   */
  public synchronized CompletableFuture<Void> start() {
    checkState(!closed, "the informers are closed");
    return CompletableFuture.allOf(
        informers.values().stream().map(Informer::start).toArray(CompletableFuture<?>[]::new));
  }

  /** Stops all informers, and leaves the client open. Listers keep what they last saw. */
  @Override
  public synchronized void close() {
    closed = true;
    informers.values().forEach(Informer::stop);
  }

  private SharedIndexInformer<GenericKubernetesResource> watch(Class<? extends HasMetadata> kind) {
    ResourceDefinitionContext definition = ResourceDefinitionContext.fromResourceType(kind);
    var all = client.genericKubernetesResources(definition);
    var scoped =
        options.namespace != null && definition.isNamespaceScoped()
            ? all.inNamespace(options.namespace)
            : all.inAnyNamespace();
    var selected =
        options.labelSelector == null ? scoped : scoped.withLabelSelector(options.labelSelector);
    return selected.runnableInformer(options.resyncPeriod.toMillis());
  }
}
