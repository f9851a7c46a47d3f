package io.nodekeel.kubernetes.internal.report;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.net.HttpURLConnection.HTTP_CONFLICT;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes the answers to requests into their objects, a few at a time. For one thread at a time. */
public final class RequestStatusWriter {
  private static final int MOST_PER_ROUND = 20;

  /** How long an object is left alone while the view still has the version that was written to. */
  private static final int ROUNDS_BETWEEN_TRIES = 5;

  private record Attempt(
      String resourceVersion, long round, @Nullable KubernetesClientException failure) {}

  private final Consumer<StatusUpdate> server;
  private final Map<String, Attempt> attempts = new HashMap<>();
  private long round;

  /** {@code server} throws {@link KubernetesClientException}. */
  public RequestStatusWriter(Consumer<StatusUpdate> server) {
    this.server = server;
  }

  /** Blocks, and returns a failure for as long as one of the updates keeps being refused. */
  public Optional<KubernetesClientException> write(
      List<StatusUpdate> updates, BooleanSupplier leading) {
    round++;
    attempts
        .keySet()
        .retainAll(updates.stream().map(RequestStatusWriter::nameOf).collect(toImmutableSet()));
    List<StatusUpdate> due =
        updates.stream()
            .filter(this::isDue)
            .sorted(
                Comparator.comparing((StatusUpdate update) -> !update.transition())
                    .thenComparingLong(
                        update -> lastAttempt(update).map(Attempt::round).orElse(0L)))
            .limit(MOST_PER_ROUND)
            .toList();
    for (StatusUpdate update : due) {
      if (!leading.getAsBoolean()) {
        break;
      }
      KubernetesClientException failure = send(update);
      attempts.put(nameOf(update), new Attempt(update.resourceVersion(), round, failure));
      if (failure != null && ApiServer.statusOf(failure) == 0) {
        break; // The others would each wait out the same timeout.
      }
    }
    return attempts.values().stream().map(Attempt::failure).filter(Objects::nonNull).findFirst();
  }

  private @Nullable KubernetesClientException send(StatusUpdate update) {
    try {
      server.accept(update);
      return null;
    } catch (KubernetesClientException e) {
      // The object has changed or gone, which the view is about to learn.
      int status = ApiServer.statusOf(e);
      return status == HTTP_CONFLICT || status == HTTP_NOT_FOUND ? null : e;
    }
  }

  private boolean isDue(StatusUpdate update) {
    return lastAttempt(update)
        .filter(last -> last.resourceVersion.equals(update.resourceVersion()))
        .filter(last -> round - last.round < ROUNDS_BETWEEN_TRIES)
        .isEmpty();
  }

  private Optional<Attempt> lastAttempt(StatusUpdate update) {
    return Optional.ofNullable(attempts.get(nameOf(update)));
  }

  private static String nameOf(StatusUpdate update) {
    return update.kind() + " " + update.key();
  }
}
