package io.nodekeel.kubernetes;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Brake;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import io.nodekeel.engine.internal.runtime.TimingListener;
import io.nodekeel.kubernetes.internal.ObjectWarning;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.leader.Identity;
import io.nodekeel.kubernetes.internal.report.EventQueue;
import io.nodekeel.kubernetes.internal.report.EventWriter;
import io.nodekeel.kubernetes.internal.report.Gauges;
import io.nodekeel.kubernetes.internal.report.InvolvedObjects;
import io.nodekeel.kubernetes.internal.report.RequestStatusWriter;
import io.nodekeel.kubernetes.internal.report.Status;
import io.nodekeel.kubernetes.internal.report.StatusWriter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hears the engine on its own thread, and passes the news on from another, where calls may block.
 */
final class Reporter implements AutoscalerListener, TimingListener, InvolvedObjects {
  private static final Logger LOG = LoggerFactory.getLogger(KubernetesAutoscaler.class);

  static final Setting<Boolean> WRITES_EVENTS =
      Setting.flag("kubernetes.events", "Whether events are written.").withDefault("true");

  private static final String STATUS = "The status";
  private static final String EVENTS = "Events";
  private static final String ANSWERS = "Answers to requests";
  private static final String ENGINE = "engine";

  /** Only another event shows whether they are still refused, and none may be due for long. */
  private static final Duration EVENT_FAILURE_LASTS = Duration.ofMinutes(10);

  private final String replica;
  private final Gauges gauges;
  private final Clock clock;
  private final EventQueue queue = new EventQueue(this);
  private final EventWriter events;
  private final StatusWriter status;
  private final RequestStatusWriter answers =
      new RequestStatusWriter(update -> requireNonNull(this.cluster).patchStatus(update));
  private final Map<String, String> failures = new ConcurrentSkipListMap<>();
  private volatile @Nullable KubernetesCluster cluster;
  private volatile @Nullable PassResult lastPass;
  private volatile @Nullable Instant policySilentSince;
  private Instant eventFailedAt = Instant.MIN;

  Reporter(KubernetesClient client, Identity identity, Gauges gauges, Clock clock) {
    this.clock = clock;
    this.gauges = gauges;
    replica = identity.replica();
    events = new EventWriter(client, queue, replica);
    status = new StatusWriter(client, identity.namespace(), identity.name() + "-status");
  }

  void lookUpIn(KubernetesCluster watched) {
    cluster = watched;
  }

  void onWarning(ObjectWarning warning) {
    queue.add(warning);
  }

  @Override
  public void onDecision(Decision decision) {
    queue.add(decision);
    gauges.count(decision);
    // A pass that fails has no result in which to report that.
    if (decision.kind() == Decision.Kind.FAILURE
        && decision.subject().equals(ENGINE)
        && decision.reason().code() == Reason.Code.OTHER) {
      failures.put(ENGINE, PlainText.of(decision.reason()));
    }
  }

  @Override
  public void onPass(PassResult result) {
    boolean silent =
        result.skipped().filter(reason -> reason.code() == Reason.Code.TIMED_OUT).isPresent();
    policySilentSince = silent ? requireNonNullElse(policySilentSince, result.nextPassAt()) : null;
    lastPass = result;
    failures.remove(ENGINE);
    gauges.follow(result, clock.instant());
  }

  @Override
  public void onPassTimed(Duration length) {
    gauges.onPassTimed(length);
  }

  @Override
  public void onCloudCall(String operation, Duration length, Optional<CloudError.Kind> failure) {
    gauges.onCloudCall(operation, length, failure);
  }

  /** Forgets what an earlier engine saw. */
  void startTerm() {
    failures.clear();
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
        queue.dropped(),
        clock.instant());
  }

  /** Writes the status and the next few events. Blocks. */
  void write(Health health, Brake brake, Settings settings) {
    Instant now = clock.instant();
    PassResult pass = lastPass;
    if (pass != null) {
      try {
        status.writeIfDue(
            () -> Status.describe(pass, settings, replica, brake, health.problems()), now);
        failures.remove(STATUS);
      } catch (KubernetesClientException e) {
        noteFailure(STATUS, e);
      }
      if (settings.get(WRITES_EVENTS)) {
        writeEvents(pass, now);
      }
    }
  }

  /** Writes the next few answers to requests, for as long as this replica leads. Blocks. */
  void answerRequests(BooleanSupplier leading) {
    PassResult pass = lastPass;
    KubernetesCluster watched = cluster;
    if (pass != null && watched != null && leading.getAsBoolean()) {
      answers
          .write(watched.statusUpdates(pass), leading)
          .ifPresentOrElse(
              failure -> noteFailure(ANSWERS, failure), () -> failures.remove(ANSWERS));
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

  private void writeEvents(PassResult pass, Instant now) {
    try {
      if (events.writeBatch(pass.plan(), now)
          || eventFailedAt.plus(EVENT_FAILURE_LASTS).isBefore(now)) {
        failures.remove(EVENTS);
      }
    } catch (KubernetesClientException e) {
      eventFailedAt = now;
      noteFailure(EVENTS, e);
    }
  }

  private void noteFailure(String what, KubernetesClientException cause) {
    String trouble = what + " cannot be written: " + ApiServer.describe(cause);
    if (failures.put(what, trouble) == null) {
      LOG.warn("{}", trouble);
    }
  }
}
