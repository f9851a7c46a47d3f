package io.nodekeel.scheduling.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.nodekeel.scheduling.model.KaiResource;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches one kind, and keeps its objects for a {@link Lister}. Thread-safe.
 *
 * <p>The cache holds untyped objects, and every reader gets its own typed copy. So no reader can
 * corrupt it, and an object that does not fit the Java types cannot stop the watch: it counts as
 * absent and is named by {@link Lister#unreadable}.
 *
 * @param <T> the kind
 */
public final class Informer<T extends KaiResource<?, ?>> {
  private static final Logger LOG = LoggerFactory.getLogger(Informer.class);

  private final SharedIndexInformer<GenericKubernetesResource> delegate;
  private final Lister<T> lister;
  private final AtomicReference<CompletableFuture<Void>> nextFailure =
      new AtomicReference<>(new CompletableFuture<>());

  Informer(Class<T> kind, SharedIndexInformer<GenericKubernetesResource> delegate) {
    this.delegate = delegate;
    this.lister = new Lister<>(kind, delegate);
    // By default fabric8 stops for good if the first listing fails.
    delegate.exceptionHandler(
        (started, failure) -> {
          nextFailure.getAndSet(new CompletableFuture<>()).completeExceptionally(failure);
          return true;
        });
  }

  /** Reads from the cache. */
  public Lister<T> lister() {
    return lister;
  }

  /** Whether the first listing is in the cache. Until then the lister's answers are incomplete. */
  public boolean hasSynced() {
    return delegate.hasSynced();
  }

  /** Whether the watch is connected. While it is not, the cache grows stale. */
  public boolean isWatching() {
    return delegate.isWatching();
  }

  /**
   * Tells a handler of the objects in the cache and of every later change, one call at a time, on
   * the client's executor. An object that turns unreadable is reported as deleted with its final
   * state unknown.
   *
   * @return removes the handler when it is run
   */
  @CanIgnoreReturnValue
  public Runnable addHandler(ResourceEventHandler<? super T> handler) {
    var adapter = new TypedEvents(handler);
    delegate.addEventHandler(adapter);
    return () -> delegate.removeEventHandler(adapter);
  }

  CompletableFuture<Void> start() {
    CompletableFuture<Void> failure = nextFailure.get();
    return delegate.start().toCompletableFuture().applyToEither(failure, Function.identity());
  }

  void stop() {
    delegate.stop();
  }

  private final class TypedEvents implements ResourceEventHandler<GenericKubernetesResource> {
    private final ResourceEventHandler<? super T> handler;

    TypedEvents(ResourceEventHandler<? super T> handler) {
      this.handler = handler;
    }

    @Override
    public void onAdd(GenericKubernetesResource added) {
      readOrWarn(added).ifPresent(handler::onAdd);
    }

    @Override
    public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource after) {
      Optional<T> old = lister.read(before);
      readOrWarn(after)
          .ifPresentOrElse(
              now ->
                  old.ifPresentOrElse(
                      then -> handler.onUpdate(then, now), () -> handler.onAdd(now)),
              () -> old.ifPresent(then -> handler.onDelete(then, true)));
    }

    @Override
    public void onDelete(GenericKubernetesResource deleted, boolean finalStateUnknown) {
      lister.read(deleted).ifPresent(last -> handler.onDelete(last, finalStateUnknown));
    }

    private Optional<T> readOrWarn(GenericKubernetesResource raw) {
      Optional<T> typed = lister.read(raw);
      if (typed.isEmpty()) {
        LOG.warn(
            "Ignoring {} {}, which does not fit the Java type",
            raw.getKind(),
            Cache.metaNamespaceKeyFunc(raw));
      }
      return typed;
    }
  }
}
