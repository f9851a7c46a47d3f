package io.nodekeel.kubernetes.internal.api;

import static com.google.common.base.Strings.isNullOrEmpty;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Throwables;
import io.fabric8.kubernetes.api.model.APIResourceList;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.nodekeel.kubernetes.internal.PlainText;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The host's client, set up to fail at once: callers retry by rules of their own. Thread-safe. */
public final class ApiServer implements ListerWatcher {
  private static final long PAGE = 500;
  static final String UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed";

  private final KubernetesClient client;

  /** Discovery of an API group failed, which no permission on the kind itself would fix. */
  static final class DiscoveryException extends KubernetesClientException {
    private static final long serialVersionUID = 1;

    DiscoveryException(String groupVersion, KubernetesClientException cause) {
      super("cannot discover " + groupVersion, cause);
    }
  }

  /** The derived client shares the host's connections, so it is never closed. */
  public ApiServer(KubernetesClient host) {
    client =
        host.newClient(
                new RequestConfigBuilder(host.getConfiguration().getRequestConfig())
                    .withRequestRetryBackoffLimit(0)
                    .withWatchReconnectLimit(0)
                    .build())
            .adapt(KubernetesClient.class);
  }

  KubernetesClient client() {
    return client;
  }

  @Override
  public Optional<String> servedVersion(Kind<?> kind) {
    for (String version : kind.versions()) {
      if (kind.isBuiltIn()) {
        return Optional.of(version);
      }
      APIResourceList served =
          discover(kind.group().isEmpty() ? version : kind.group() + "/" + version);
      if (served != null
          && served.getResources().stream()
              .anyMatch(resource -> resource.getName().equals(kind.plural()))) {
        return Optional.of(version);
      }
    }
    return Optional.empty();
  }

  @Override
  public String list(Kind<?> kind, String version, Consumer<HasMetadata> each) {
    return list(kind, version, selecting(kind), each);
  }

  /** One page at a time is in memory. */
  String list(
      Kind<?> kind, String version, ListOptionsBuilder options, Consumer<HasMetadata> each) {
    String next = null;
    while (true) {
      KubernetesResourceList<? extends HasMetadata> page =
          operation(kind, version)
              .inAnyNamespace()
              .list(options.withLimit(PAGE).withContinue(next).build());
      page.getItems().forEach(each);
      next = page.getMetadata().getContinue();
      if (isNullOrEmpty(next)) {
        return nullToEmpty(page.getMetadata().getResourceVersion());
      }
    }
  }

  @Override
  @SuppressWarnings("unchecked") // The watcher only consumes.
  public Watch watch(
      Kind<?> kind, String version, String resourceVersion, Watcher<HasMetadata> watcher) {
    return ((MixedOperation<HasMetadata, ?, ?>) operation(kind, version))
        .inAnyNamespace()
        .watch(
            selecting(kind)
                .withResourceVersion(resourceVersion)
                .withAllowWatchBookmarks(true)
                .build(),
            watcher);
  }

  /** Throws {@link KubernetesClientException}, with a conflict if the object has changed. */
  public void patchStatus(StatusUpdate update) {
    ObjectReference object = update.kind().reference(update.key(), "");
    GenericKubernetesResource named = new GenericKubernetesResource();
    named.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(object.getNamespace())
            .withName(object.getName())
            .build());
    Map<String, Object> patch =
        Map.of(
            "metadata",
            Map.of("resourceVersion", update.resourceVersion()),
            "status",
            update.status());
    client
        .genericKubernetesResources(definitionOf(update.kind(), update.version()))
        .inNamespace(object.getNamespace())
        .resource(named)
        .subresource("status")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            client.getKubernetesSerialization().asJson(patch));
  }

  /** Says what went wrong, in one line and without the request's body. */
  public static String describe(RuntimeException failure) {
    KubernetesClientException refusal = refusalIn(failure).orElse(null);
    if (refusal == null) {
      return PlainText.oneLine(
          "the API server did not answer: " + Throwables.getRootCause(failure));
    }
    String message =
        refusal.getStatus() != null ? refusal.getStatus().getMessage() : refusal.getMessage();
    return PlainText.oneLine("HTTP " + refusal.getCode() + ": " + message);
  }

  public static IOException failure(String action, RuntimeException cause) {
    return new IOException("cannot " + action + " (" + describe(cause) + ")", cause);
  }

  /** The HTTP status with which the server refused; 0 if it did not. */
  public static int statusOf(Throwable failure) {
    return refusalIn(failure).map(KubernetesClientException::getCode).orElse(0);
  }

  private static Optional<KubernetesClientException> refusalIn(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .filter(KubernetesClientException.class::isInstance)
        .map(KubernetesClientException.class::cast)
        .filter(refusal -> refusal.getCode() > 0)
        .findFirst();
  }

  private @Nullable APIResourceList discover(String groupVersion) {
    try {
      return client.getApiResources(groupVersion);
    } catch (KubernetesClientException e) {
      throw new DiscoveryException(groupVersion, e);
    }
  }

  private static ListOptionsBuilder selecting(Kind<?> kind) {
    return new ListOptionsBuilder().withFieldSelector(kind == Kinds.POD ? UNFINISHED : null);
  }

  /** Optional kinds come untyped, so that one object which does not fit its type spoils no list. */
  private MixedOperation<
          ? extends HasMetadata, ? extends KubernetesResourceList<? extends HasMetadata>, ?>
      operation(Kind<?> kind, String version) {
    if (kind.isBuiltIn()) {
      return client.resources(kind.type());
    }
    return client.genericKubernetesResources(definitionOf(kind, version));
  }

  private static ResourceDefinitionContext definitionOf(Kind<?> kind, String version) {
    return new ResourceDefinitionContext.Builder()
        .withGroup(kind.group())
        .withVersion(version)
        .withKind(kind.name())
        .withPlural(kind.plural())
        .withNamespaced(kind.isNamespaced())
        .build();
  }
}
