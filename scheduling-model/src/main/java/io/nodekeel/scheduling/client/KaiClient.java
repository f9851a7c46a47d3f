package io.nodekeel.scheduling.client;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.NonNamespaceOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.nodekeel.scheduling.constants.KaiDefaults;
import io.nodekeel.scheduling.model.KaiResource;
import io.nodekeel.scheduling.model.binding.BindRequest;
import io.nodekeel.scheduling.model.config.KaiConfig;
import io.nodekeel.scheduling.model.podgroup.PodGroup;
import io.nodekeel.scheduling.model.queue.Queue;
import io.nodekeel.scheduling.model.shard.SchedulingShard;
import io.nodekeel.scheduling.model.topology.Topology;

/**
 * Typed access to KAI's kinds through the host's client, which it borrows and never closes.
 * Thread-safe.
 *
 * <pre>{@code
 * KaiClient kai = KaiClient.over(client);
 * kai.podGroups().inNamespace("ml").withName("train").get();
 * }</pre>
 */
public final class KaiClient {
  private final KubernetesClient client;

  private KaiClient(KubernetesClient client) {
    this.client = client;
  }

  /** Wraps a client. It does no I/O. */
  public static KaiClient over(KubernetesClient client) {
    return new KaiClient(requireNonNull(client));
  }

  /**
   * Asks the cluster whether it has the CRD of a kind, in the version that we read.
   *
   * @throws KubernetesClientException if it cannot be asked
   */
  public boolean serves(Class<? extends KaiResource<?, ?>> kind) {
    var served = client.getApiResources(HasMetadata.getApiVersion(kind));
    return served != null
        && served.getResources().stream()
            .anyMatch(resource -> resource.getName().equals(HasMetadata.getPlural(kind)));
  }

  /** The Queues. */
  public NonNamespaceOperation<Queue, KubernetesResourceList<Queue>, Resource<Queue>> queues() {
    return client.resources(Queue.class);
  }

  /** The PodGroups. */
  public MixedOperation<PodGroup, KubernetesResourceList<PodGroup>, Resource<PodGroup>>
      podGroups() {
    return client.resources(PodGroup.class);
  }

  /** The BindRequests. */
  public MixedOperation<BindRequest, KubernetesResourceList<BindRequest>, Resource<BindRequest>>
      bindRequests() {
    return client.resources(BindRequest.class);
  }

  /** The Topologies. */
  public NonNamespaceOperation<Topology, KubernetesResourceList<Topology>, Resource<Topology>>
      topologies() {
    return client.resources(Topology.class);
  }

  /** The Configs. The operator reads the one named {@link KaiDefaults#CONFIG_NAME}. */
  public NonNamespaceOperation<KaiConfig, KubernetesResourceList<KaiConfig>, Resource<KaiConfig>>
      configs() {
    return client.resources(KaiConfig.class);
  }

  /** The SchedulingShards. */
  public NonNamespaceOperation<
          SchedulingShard, KubernetesResourceList<SchedulingShard>, Resource<SchedulingShard>>
      schedulingShards() {
    return client.resources(SchedulingShard.class);
  }

  /** A new set of informers over all namespaces. The caller closes it. */
  public KaiInformers newInformers() {
    return newInformers(InformerOptions.all());
  }

  /** A new set of informers that see only some objects, or that resync. The caller closes it. */
  public KaiInformers newInformers(InformerOptions options) {
    return new KaiInformers(client, options);
  }
}
