package io.nodekeel.kubernetes.internal.api;

import static com.google.common.base.Strings.nullToEmpty;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.policy.v1.EvictionBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Evicts a pod, and never a successor that has taken its name. */
public final class PodEvictions {
  private static final int TOO_MANY_REQUESTS = 429;

  /** How the API server's own refusal begins; a webhook's begins with the webhook's name. */
  private static final String BUDGET_REFUSAL =
      "Cannot evict pod as it would violate the pod's disruption budget";

  private final KubernetesClient client;
  private final ClusterView view;

  public PodEvictions(ApiServer server, ClusterView view) {
    client = server.client();
    this.view = view;
  }

  /** Returns the server's words if a disruption budget forbids it, and throws any other refusal. */
  public Optional<String> evictOrExplain(Pod pod) throws IOException {
    try {
      // The precondition alone is safe, but the server takes ten seconds to report that it failed.
      // So it is asked first, unless the watch still shows this very pod.
      return watchedUid(pod)
          .or(() -> current(pod).filter(now -> isSame(pod, now)).map(ObjectMeta::getUid))
          .flatMap(uid -> request(pod, uid));
    } catch (KubernetesClientException e) {
      throw ApiServer.failure("evict pod " + pod.id(), e);
    }
  }

  private Optional<String> watchedUid(Pod pod) {
    return view.uidOf(pod)
        .filter(
            uid -> view.find(Kinds.POD, pod.id()).filter(now -> now.uid().equals(uid)).isPresent());
  }

  private Optional<String> request(Pod pod, String uid) {
    ObjectReference name = Kinds.POD.reference(pod.id(), uid);
    try {
      // The client's own evict() cannot tell a budget from a server that is overloaded.
      client.raw(
          "/api/v1/namespaces/" + name.getNamespace() + "/pods/" + name.getName() + "/eviction",
          "POST",
          new EvictionBuilder()
              .withNewMetadata()
              .withNamespace(name.getNamespace())
              .withName(name.getName())
              .endMetadata()
              .withDeleteOptions(
                  new DeleteOptionsBuilder()
                      .withNewPreconditions()
                      .withUid(uid)
                      .endPreconditions()
                      .build())
              .build());
      return Optional.empty();
    } catch (KubernetesClientException e) {
      if (e.getCode() == TOO_MANY_REQUESTS && isAboutBudget(e.getStatus())) {
        return Optional.of(wordsOf(e.getStatus()));
      }
      // A webhook may deny with these codes too, so only the pod's absence proves it gone.
      if ((e.getCode() == HTTP_NOT_FOUND || e.getCode() == HTTP_CONFLICT)
          && current(pod).filter(now -> uid.equals(now.getUid())).isEmpty()) {
        return Optional.empty();
      }

      throw e;
    }
  }

  /**
   * The view has no UID for a copy of one of its pods, so that is matched by name and creation
   * time.
   */
  private boolean isSame(Pod pod, ObjectMeta now) {
    return view.uidOf(pod)
        .map(uid -> uid.equals(now.getUid()))
        .orElseGet(() -> Instant.parse(now.getCreationTimestamp()).equals(pod.createdAt()));
  }

  private Optional<ObjectMeta> current(Pod pod) {
    ObjectReference name = Kinds.POD.reference(pod.id(), "");
    return Optional.ofNullable(
            client.pods().inNamespace(name.getNamespace()).withName(name.getName()).get())
        .map(HasMetadata::getMetadata);
  }

  /** A budget that its controller has yet to process gives the message without the cause. */
  private static boolean isAboutBudget(@Nullable Status status) {
    return status != null && nullToEmpty(status.getMessage()).startsWith(BUDGET_REFUSAL);
  }

  /** Only the causes name the budget. */
  private static String wordsOf(Status status) {
    StringBuilder words = new StringBuilder(status.getMessage());
    if (status.getDetails() != null) {
      status
          .getDetails()
          .getCauses()
          .forEach(cause -> words.append(' ').append(nullToEmpty(cause.getMessage())));
    }
    return PlainText.of(words.toString());
  }
}
