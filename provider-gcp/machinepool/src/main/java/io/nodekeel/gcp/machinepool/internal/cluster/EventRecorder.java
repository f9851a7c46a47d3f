package io.nodekeel.gcp.machinepool.internal.cluster;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.gcp.machinepool.GcpMachinePool;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Logs what happens to a pool, and writes it as a Kubernetes event. An event that cannot be written
 * is dropped, so the permission to create events is optional. Thread-safe.
 */
public final class EventRecorder {
  private static final Logger log = LoggerFactory.getLogger(EventRecorder.class);
  private static final String COMPONENT = "nodekeel-machinepool";
  private static final int MAX_MESSAGE = 1024;

  private final KubernetesClient client;
  private final Clock clock;
  private final AtomicBoolean failing = new AtomicBoolean();

  public EventRecorder(KubernetesClient client, Clock clock) {
    this.client = client;
    this.clock = clock;
  }

  public void normal(GcpMachinePool pool, String reason, String message) {
    record(pool, Level.INFO, reason, message);
  }

  public void warning(GcpMachinePool pool, String reason, String message) {
    record(pool, Level.WARN, reason, message);
  }

  private void record(GcpMachinePool pool, Level level, String reason, String message) {
    ObjectMeta subject = pool.getMetadata();
    // A message may quote a user's text, which must not start a line of the log.
    String line =
        CharMatcher.javaIsoControl().replaceFrom(Ascii.truncate(message, MAX_MESSAGE, "..."), ' ');
    log.atLevel(level)
        .log("Pool {}/{}: {}: {}", subject.getNamespace(), subject.getName(), reason, line);
    String time = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
    try {
      client
          .resource(
              new EventBuilder()
                  .withNewMetadata()
                  .withNamespace(subject.getNamespace())
                  .withGenerateName(COMPONENT + "-")
                  .endMetadata()
                  .withNewInvolvedObject()
                  .withApiVersion(pool.getApiVersion())
                  .withKind(pool.getKind())
                  .withNamespace(subject.getNamespace())
                  .withName(subject.getName())
                  .withUid(subject.getUid())
                  .endInvolvedObject()
                  .withType(level == Level.WARN ? "Warning" : "Normal")
                  .withReason(reason)
                  .withMessage(line)
                  .withNewSource(COMPONENT, null)
                  .withReportingComponent(COMPONENT)
                  .withFirstTimestamp(time)
                  .withLastTimestamp(time)
                  .withCount(1)
                  .build())
          .create();
      failing.set(false);
    } catch (KubernetesClientException e) {
      log.atLevel(failing.getAndSet(true) ? Level.DEBUG : Level.WARN)
          .log("Events cannot be written: {}", e.getMessage());
    }
  }
}
