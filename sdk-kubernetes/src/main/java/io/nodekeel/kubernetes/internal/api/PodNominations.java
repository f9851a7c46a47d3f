package io.nodekeel.kubernetes.internal.api;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.Nominator;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@code status.nominatedNodeName}. Every patch has a precondition, so the API server itself
 * keeps us from changing a nomination that is not ours, or a pod that has taken another's name.
 */
public final class PodNominations {
  private static final int UNPROCESSABLE = 422;
  private static final String FIELD = "/status/nominatedNodeName";

  private final KubernetesClient client;

  public PodNominations(ApiServer server) {
    client = server.client();
  }

  /**
   * Returns whether the pod is now nominated for the node by us.
   *
   * @param pod as the watch shows it
   * @param replaced our nomination that may be replaced; empty if none may
   * @param nodeName null to withdraw our nomination
   */
  public boolean set(PodInfo pod, String replaced, @Nullable String nodeName) throws IOException {
    ObjectReference name = Kinds.POD.reference(pod.id(), pod.uid());
    try {
      return (nodeName != null && replaced.isEmpty() && setIfAbsent(name, nodeName))
          || replaceOurs(name, replaced, nodeName);
    } catch (KubernetesClientException e) {
      // The pod has changed or gone meanwhile, which the watch will show.
      if (e.getCode() == HTTP_CONFLICT || e.getCode() == HTTP_NOT_FOUND) {
        return false;
      }
      throw ApiServer.failure("nominate pod " + pod.id(), e);
    }
  }

  /** Takes one request, and does not fail when the scheduler merely rewrites its message. */
  private boolean setIfAbsent(ObjectReference name, String nodeName) {
    try {
      patch(
          name,
          PatchType.JSON,
          List.of(
              operation("test", "/metadata/uid", name.getUid()),
              operation("test", "/spec/nodeName", null),
              operation("test", FIELD, null),
              operation("add", FIELD, nodeName)));
      return true;
    } catch (KubernetesClientException e) {
      // An admission policy refuses with the same code as a failed test. The other way tells which.
      if (e.getCode() == UNPROCESSABLE) {
        return false;
      }
      throw e;
    }
  }

  private boolean replaceOurs(ObjectReference name, String replaced, @Nullable String nodeName) {
    Pod now = client.pods().inNamespace(name.getNamespace()).withName(name.getName()).get();
    if (now == null
        || !name.getUid().equals(now.getMetadata().getUid())
        || !isNullOrEmpty(now.getSpec().getNodeName())) {
      return false;
    }
    String nominated = nullToEmpty(now.getStatus().getNominatedNodeName());
    if (!nominated.isEmpty() && !Nominator.isUs(now)) {
      return false;
    }
    if (!nominated.equals(nullToEmpty(nodeName))) {
      if (!nominated.isEmpty() && !nominated.equals(replaced)) {
        return false;
      }
      patch(
          name,
          PatchType.JSON_MERGE,
          Map.of(
              "metadata", Map.of("resourceVersion", now.getMetadata().getResourceVersion()),
              "status", Collections.singletonMap("nominatedNodeName", nodeName)));
    }
    return true;
  }

  private void patch(ObjectReference name, PatchType type, Object patch) {
    client
        .pods()
        .inNamespace(name.getNamespace())
        .resource(
            new PodBuilder()
                .withNewMetadata()
                .withNamespace(name.getNamespace())
                .withName(name.getName())
                .endMetadata()
                .build())
        .subresource("status")
        .patch(
            new PatchContext.Builder().withPatchType(type).withFieldManager(Nominator.OURS).build(),
            client.getKubernetesSerialization().asJson(patch));
  }

  private static Map<String, @Nullable String> operation(
      String op, String path, @Nullable String value) {
    Map<String, @Nullable String> operation = new LinkedHashMap<>();
    operation.put("op", op);
    operation.put("path", path);
    operation.put("value", value);
    return operation;
  }
}
