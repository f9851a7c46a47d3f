package io.nodekeel.gcp.machinepool.internal.reconcile;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.api.config.informer.InformerEventSourceConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.GroupVersionKind;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import io.nodekeel.gcp.machinepool.internal.Leadership;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Tells the Operator SDK when a pass is due. */
public final class PoolReconciler implements Reconciler<GcpMachinePool> {
  private static final Logger log = LoggerFactory.getLogger(PoolReconciler.class);
  private static final int MAX_DOUBLINGS = 10;

  private final Services services;
  private final Duration resync;
  private final Duration busy;
  private final Multiset<String> failures = ConcurrentHashMultiset.create();

  public PoolReconciler(Services services, Duration resync, Duration busy) {
    this.services = services;
    this.resync = resync;
    this.busy = busy;
  }

  /** Our own writes of the status must not start a pass, or a failure would be retried at once. */
  public static boolean differsInInput(GcpMachinePool one, GcpMachinePool other) {
    Function<ObjectMeta, List<Object>> input =
        metadata ->
            Arrays.asList(
                metadata.getGeneration(),
                metadata.getLabels(),
                metadata.getAnnotations(),
                metadata.getOwnerReferences(),
                metadata.getFinalizers());
    return !input.apply(one.getMetadata()).equals(input.apply(other.getMetadata()));
  }

  @Override
  public UpdateControl<GcpMachinePool> reconcile(
      GcpMachinePool cached, Context<GcpMachinePool> context) {
    String name = cached.getMetadata().getNamespace() + "/" + cached.getMetadata().getName();
    ReconcileProgress.Outcome outcome;
    try {
      if (Reconciliation.concerns(cached)) {
        services.leadership().require();
      }
      Optional<GcpMachinePool> pool =
          Optional.of(cached)
              .filter(Reconciliation::concerns)
              .flatMap(services.kubernetes()::reread)
              .filter(Reconciliation::concerns);
      if (pool.isEmpty()) {
        failures.setCount(name, 0);
        return UpdateControl.noUpdate();
      }
      outcome = new Reconciliation(services, pool.get()).run();
    } catch (Leadership.NotLeadingException standby) {
      // A standby looks again soon, so that it takes up every pool once it leads.
      outcome = ReconcileProgress.Outcome.BUSY;
    } catch (KubernetesClientException e) {
      log.atLevel(e.getCode() == HttpURLConnection.HTTP_CONFLICT ? Level.DEBUG : Level.WARN)
          .log("The pass over pool {} will be repeated: {}", name, e.getMessage());
      outcome = ReconcileProgress.Outcome.FAILED;
    }
    return UpdateControl.<GcpMachinePool>noUpdate().rescheduleAfter(pauseAfter(name, outcome));
  }

  private Duration pauseAfter(String name, ReconcileProgress.Outcome outcome) {
    if (outcome == ReconcileProgress.Outcome.FAILED) {
      return Comparators.min(
          resync, busy.multipliedBy(1L << Math.min(MAX_DOUBLINGS, failures.add(name, 1))));
    }
    failures.setCount(name, 0);
    return outcome == ReconcileProgress.Outcome.BUSY ? Comparators.min(resync, busy) : resync;
  }

  /**
   * Secrets are not watched, which would need the right to list them all. The resync reads them.
   */
  @Override
  public List<EventSource<?, GcpMachinePool>> prepareEventSources(
      EventSourceContext<GcpMachinePool> context) {
    Function<GenericKubernetesResource, Set<ResourceID>> neighbours =
        cluster ->
            context
                .getPrimaryCache()
                .list(cluster.getMetadata().getNamespace(), Reconciliation::concerns)
                .map(ResourceID::fromResource)
                .collect(toSet());
    return List.of(
        watch(
            context,
            "MachinePool",
            owner ->
                Set.of(
                    new ResourceID(
                        Owners.text(owner, "spec", "template", "spec", "infrastructureRef", "name"),
                        owner.getMetadata().getNamespace()))),
        watch(context, "Cluster", neighbours),
        watch(context, "GCPCluster", neighbours));
  }

  private EventSource<?, GcpMachinePool> watch(
      EventSourceContext<GcpMachinePool> context,
      String kind,
      Function<GenericKubernetesResource, Set<ResourceID>> pools) {
    return new InformerEventSource<>(
        InformerEventSourceConfiguration.from(
                new GroupVersionKind(services.kubernetes().apiVersionOf(kind), kind),
                GcpMachinePool.class)
            .withName(kind)
            .withNamespacesInheritedFromController()
            .withSecondaryToPrimaryMapper(pools::apply)
            .build(),
        context);
  }
}
