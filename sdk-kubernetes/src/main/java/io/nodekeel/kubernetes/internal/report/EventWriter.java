package io.nodekeel.kubernetes.internal.report;

import com.google.common.base.Strings;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import java.net.HttpURLConnection;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Writes the queued events to the API server. */
public final class EventWriter {
  private static final String COMPONENT = "nodekeel";

  private final KubernetesClient client;
  private final EventQueue queue;
  private final String identity;

  public EventWriter(KubernetesClient client, EventQueue queue, String identity) {
    this.client = client;
    this.queue = queue;
    this.identity = identity;
  }

  /**
   * Writes the next few, and says whether there were any. Blocks, and throws {@link
   * KubernetesClientException} at the first that fails.
   */
  public boolean writeBatch(ScalingPlan plan, Instant now) {
    List<PendingEvent> batch = queue.nextBatch(plan, now);
    for (PendingEvent happening : batch) {
      try {
        client.v1().events().resource(toEvent(happening, now)).create();
      } catch (KubernetesClientException e) {
        if (!namespaceIsGoing(e)) {
          throw e;
        }
      }
    }
    return !batch.isEmpty();
  }

  private Event toEvent(PendingEvent happening, Instant now) {
    ObjectReference subject = happening.subject();
    String time = now.truncatedTo(ChronoUnit.SECONDS).toString();
    return new EventBuilder()
        .withNewMetadata()
        // Events about objects without a namespace have to be in this one.
        .withNamespace(
            Strings.isNullOrEmpty(subject.getNamespace()) ? "default" : subject.getNamespace())
        .withGenerateName(COMPONENT + "-")
        .endMetadata()
        .withInvolvedObject(subject)
        .withType(happening.warning() ? "Warning" : "Normal")
        .withReason(happening.reason())
        .withMessage(PlainText.of(happening.message()))
        .withNewSource(COMPONENT, null)
        .withReportingComponent(COMPONENT)
        .withReportingInstance(identity)
        .withFirstTimestamp(time)
        .withLastTimestamp(time)
        .withCount(1)
        .build();
  }

  private static boolean namespaceIsGoing(KubernetesClientException e) {
    return e.getCode() == HttpURLConnection.HTTP_NOT_FOUND
        || ApiServer.describe(e).contains("being terminated");
  }
}
