package io.nodekeel.cli.record;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.ReducedStateItemStore;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.config.Settings;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.autoscaling.AutoscalingKinds;
import io.nodekeel.kubernetes.internal.autoscaling.ProvisioningRequestSource;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import io.nodekeel.kubernetes.internal.watch.ClusterInformer;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Watches a cluster for a {@link WorkloadRecorder}. The autoscaler's view gives each pod its
 * context, but merges changes and forgets finished pods, so the pods have a watch of their own.
 */
final class ClusterWatch implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private static final Duration PATIENCE_AT_THE_END = Duration.ofSeconds(8);

  /** The server ends each watch after some minutes, and the client resumes it a second later. */
  private static final Duration LONGEST_RENEWAL = Duration.ofSeconds(5);

  private final ApiServer server;
  private final Clock clock;
  private final ObjectParser parser;
  private final ClusterView view;
  private final ClusterInformer informer;
  private final SharedIndexInformer<Pod> pods;

  /** Set when the watch cannot go on from where it was, so that changes may have been lost. */
  private final AtomicBoolean mustListAgain = new AtomicBoolean();

  private @Nullable Instant downSince;

  ClusterWatch(KubernetesClient client, Settings settings, Clock clock) {
    this.clock = clock;
    server = new ApiServer(client);
    parser = new ObjectParser(withRequests(settings, server));
    view = new ClusterView(parser, ViewMode.REPORT, clock);
    informer = new ClusterInformer(server, parser, view, warning -> {});
    pods =
        client
            .pods()
            .inAnyNamespace()
            .withLimit(500L)
            .runnableInformer(0)
            .itemStore(
                new ReducedStateItemStore<>(
                    ReducedStateItemStore.UID_KEY_STATE,
                    Pod.class,
                    client.getKubernetesSerialization()))
            .removeNamespaceIndex()
            .exceptionHandler(
                (started, failure) -> {
                  mustListAgain.set(true);
                  return started;
                });
  }

  /** ProvisioningRequests date their jobs, whichever autoscaler answers them. */
  private static Settings withRequests(Settings settings, ApiServer server) {
    try {
      return server.servedVersion(AutoscalingKinds.PROVISIONING_REQUEST).isEmpty()
          ? settings
          : settings.overriddenBy(
              Settings.of(Map.of(ProvisioningRequestSource.ENABLED.key(), true)));
    } catch (KubernetesClientException e) {
      return settings; // The listing that comes before a recording has tried discovery too.
    }
  }

  /** Returns once the whole cluster has been read. */
  void connect() throws IOException, InterruptedException {
    CountDownLatch read = new CountDownLatch(1);
    informer.watch(read::countDown);
    informer.start();
    if (!read.await(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
      throw new IOException(informer.trouble().orElse("the cluster cannot be read"));
    }
  }

  /** Starts the recording's clock, and returns once the pods are being watched. */
  WorkloadRecorder start(RecordedFleet fleet, RecordFolder folder) {
    WorkloadRecorder recorder = new WorkloadRecorder(clock, parser, view, fleet, folder);
    informer.state().ifPresent(recorder::observe);
    informer.unreadableKinds().forEach(recorder::noteUnreadable);
    pods.addEventHandler(
            new ResourceEventHandler<Pod>() {
              @Override
              public void onAdd(Pod pod) {
                recorder.updatePods((tracker, now) -> tracker.update(pod, now));
              }

              @Override
              public void onUpdate(Pod before, Pod pod) {
                onAdd(pod);
              }

              @Override
              public void onDelete(Pod pod, boolean missed) {
                if (missed) {
                  recorder.noteGap(clock.instant());
                  recorder.updatePods(
                      (tracker, now) -> tracker.miss(pod.getMetadata().getUid(), now));
                } else {
                  recorder.updatePods((tracker, now) -> tracker.delete(pod, now));
                }
              }
            })
        .run();
    return recorder;
  }

  /** To be called about once a second. */
  void tick(WorkloadRecorder recorder) throws IOException {
    Optional<ClusterState> state = informer.state();
    state.ifPresent(recorder::observe);
    informer.unreadableKinds().forEach(recorder::noteUnreadable);
    Instant now = clock.instant();
    if (state.isPresent() && pods.isWatching()) {
      downSince = null;
    } else if (downSince == null) {
      downSince = now;
    } else if (now.isAfter(downSince.plus(LONGEST_RENEWAL))) {
      recorder.noteGap(downSince);
    }
    if (mustListAgain.getAndSet(false)) {
      recorder.noteGap(now);
    }
    recorder.save();
  }

  /** Lists the pods a last time, since a dropped watch may not have come back yet. */
  void catchUp(WorkloadRecorder recorder) throws InterruptedException {
    pods.close();
    FutureTask<String> listing =
        new FutureTask<>(
            () ->
                server.list(
                    Kinds.POD,
                    "v1",
                    pod -> recorder.updatePods((tracker, now) -> tracker.update((Pod) pod, now))));
    new ThreadFactoryBuilder()
        .setNameFormat("nodekeel-last-look")
        .setDaemon(true)
        .build()
        .newThread(listing)
        .start();
    try {
      listing.get(PATIENCE_AT_THE_END.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      listing.cancel(true);
      recorder.noteGap(clock.instant());
    }
  }

  @Override
  public void close() {
    pods.close();
    informer.close();
  }
}
