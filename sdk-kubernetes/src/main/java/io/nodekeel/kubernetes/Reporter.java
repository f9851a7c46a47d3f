package io.nodekeel.kubernetes;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.internal.Notice;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.report.EventFeed;
import io.nodekeel.kubernetes.internal.report.EventWriter;
import io.nodekeel.kubernetes.internal.report.Gauges;
import io.nodekeel.kubernetes.internal.report.Status;
import io.nodekeel.kubernetes.internal.report.StatusWriter;
import io.nodekeel.kubernetes.internal.report.Subjects;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hears the engine on its own thread, and passes the news on from another, where calls may block.
 */
final class Reporter implements AutoscalerListener, Subjects {
  private static final Logger LOG = LoggerFactory.getLogger(KubernetesAutoscaler.class);

  private final String replica;
  private final Gauges gauges;
  private final EventFeed feed = new EventFeed(this);
  private final EventWriter events;
  private final StatusWriter status;
  private final Map<String, String> failures = new ConcurrentSkipListMap<>();
  private volatile @Nullable KubernetesCluster cluster;
  private volatile @Nullable PassResult lastPass;
  private volatile @Nullable Instant policySilentSince;

  Reporter(KubernetesClient client, Identity identity, Gauges gauges) {
    this.gauges = gauges;
    replica = identity.replica();
    events = new EventWriter(client, feed, replica);
    status = new StatusWriter(client, identity.namespace(), identity.name() + "-status");
  }

  void lookUpIn(KubernetesCluster watched) {
    cluster = watched;
  }

  void onNotice(Notice notice) {
    feed.add(notice);
  }

  @Override
  public void onDecision(Decision decision) {
    feed.add(decision);
    gauges.count(decision);
  }

  @Override
  public void onPass(PassResult result) {
    boolean silent =
        result.skipped().filter(reason -> reason.code() == Reason.Code.TIMED_OUT).isPresent();
    policySilentSince = silent ? requireNonNullElse(policySilentSince, result.nextPassAt()) : null;
    lastPass = result;
  }

  /** Forgets what an earlier engine saw. */
  void startTerm() {
    lastPass = null;
    policySilentSince = null;
  }

  /** When the next pass is due, or was when the policy stopped answering. */
  Optional<Instant> nextPlanDue() {
    return Optional.ofNullable(policySilentSince).or(() -> lastPass().map(PassResult::nextPassAt));
  }

  Optional<PassResult> lastPass() {
    return Optional.ofNullable(lastPass);
  }

  Collection<String> troubles() {
    return failures.values();
  }

  void showMeters(Health health) {
    gauges.show(
        health.isLeading() ? lastPass() : Optional.empty(),
        health.problems().size(),
        feed.dropped());
  }

  /** Writes the status and the next few events. Blocks. */
  void write(Health health, Brake brake, boolean withEvents, Instant now) {
    PassResult pass = lastPass;
    if (pass != null) {
      attempt(
          "The status",
          () ->
              status.writeIfDue(
                  () -> Status.describe(pass, replica, brake, health.problems()), now));
      if (withEvents) {
        attempt("Events", () -> events.writeBatch(pass.plan(), now));
      }
    }
  }

  @Override
  public Optional<ObjectReference> pod(String podId) {
    return Optional.ofNullable(cluster).flatMap(watched -> watched.podReference(podId));
  }

  @Override
  public Optional<ObjectReference> node(String nodeName) {
    return Optional.ofNullable(cluster).flatMap(watched -> watched.nodeReference(nodeName));
  }

  @Override
  public ObjectReference autoscaler() {
    return status.reference();
  }

  private void attempt(String what, Runnable write) {
    try {
      write.run();
      failures.remove(what);
    } catch (KubernetesClientException e) {
      String trouble = what + " cannot be written: " + ApiServer.describe(e);
      if (failures.put(what, trouble) == null) {
        LOG.warn("{}", trouble);
      }
    }
  }
}
