package io.nodekeel.gcp.internal.api;

import static com.google.common.base.Strings.nullToEmpty;
import static io.nodekeel.api.provider.CloudError.Kind.DENIED;
import static io.nodekeel.api.provider.CloudError.Kind.TRANSIENT;
import static java.util.Objects.requireNonNull;

import com.google.api.gax.core.BackgroundResource;
import com.google.api.gax.httpjson.HttpJsonCallContext;
import com.google.api.gax.httpjson.InstantiatingHttpJsonChannelProvider;
import com.google.api.gax.rpc.ApiCallContext;
import com.google.api.gax.rpc.ClientContext;
import com.google.api.gax.rpc.UnaryCallable;
import com.google.auth.Credentials;
import com.google.cloud.compute.v1.stub.ZoneOperationsStubSettings;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.nodekeel.api.provider.CloudException;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP channel for all of Google's stubs. Their own timeouts and retries last ten minutes and
 * ignore interrupts, so every call goes through {@link #call}.
 */
final class Transport implements AutoCloseable {
  private static final int MAX_PAGES = 1000;

  private final Connection connection;
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("nodekeel-gcp-%d").setDaemon(true).build());
  private final Map<Class<?>, Object> stubs = new HashMap<>();
  private @Nullable ClientContext context;

  @FunctionalInterface
  interface StubFactory<S> {
    S create(ClientContext context) throws IOException;
  }

  /** Gives a stub, which is made on first use. */
  @FunctionalInterface
  interface Stub<S> {
    S get() throws CloudException;
  }

  @FunctionalInterface
  interface PageReader<P> {
    P read(String token) throws CloudException;
  }

  Transport(Connection connection) {
    this.connection = connection;
  }

  <S> Stub<S> stub(Class<S> type, StubFactory<? extends S> factory) {
    return () -> stubOf(type, factory);
  }

  <Q, R> R call(String action, UnaryCallable<Q, R> method, Q request) throws CloudException {
    ApiCallContext once =
        HttpJsonCallContext.createDefault()
            .withTimeoutDuration(connection.timeout())
            .withRetryableCodes(Set.of());
    return await(action, () -> method.futureCall(request, once));
  }

  /** Makes a blocking call on a thread of our own, since a socket ignores interrupts. */
  <R> R call(String action, Callable<R> blocking) throws CloudException {
    return await(action, () -> threads.submit(blocking));
  }

  private <R> R await(String action, Supplier<Future<R>> start) throws CloudException {
    Future<R> reply = null;
    boolean interrupted = false;
    try {
      reply = start.get();
      return reply.get(connection.timeout().toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      throw new CloudException(TRANSIENT, "cannot " + action + ": no reply in time");
    } catch (InterruptedException | ExecutionException | RuntimeException e) {
      // Google's futures swallow an interrupt while they are set up or cancelled.
      interrupted = Throwables.getRootCause(e) instanceof InterruptedException;
      throw interrupted
          ? new CloudException(TRANSIENT, "interrupted while trying to " + action)
          : Failures.of(action, e);
    } finally {
      if (reply != null) {
        reply.cancel(true);
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** All pages or an error. */
  static <P, T> ImmutableList<T> readAll(
      PageReader<P> reader, Function<P, List<T>> items, Function<P, String> nextToken)
      throws CloudException {
    ImmutableList.Builder<T> all = ImmutableList.builder();
    Set<String> tokens = new HashSet<>();
    String token = "";
    while (tokens.add(token) && tokens.size() <= MAX_PAGES) {
      P page = reader.read(token);
      all.addAll(items.apply(page));
      token = nextToken.apply(page);
      if (token.isEmpty()) {
        return all.build();
      }
    }
    throw new CloudException(TRANSIENT, "the pages of a listing do not end");
  }

  synchronized Credentials credentials() throws CloudException {
    return requireNonNull(context().getCredentials());
  }

  private synchronized <S> S stubOf(Class<S> type, StubFactory<? extends S> factory)
      throws CloudException {
    ClientContext open = context();
    if (!stubs.containsKey(type)) {
      try {
        stubs.put(type, factory.create(open));
      } catch (IOException e) {
        throw Failures.of("create a client", e);
      }
    }
    return type.cast(requireNonNull(stubs.get(type)));
  }

  private ClientContext context() throws CloudException {
    if (threads.isShutdown()) {
      throw new CloudException(TRANSIENT, "the connection to Compute is closed");
    }
    if (context == null) {
      try {
        context =
            ClientContext.create(
                ZoneOperationsStubSettings.newBuilder()
                    .setEndpoint(connection.endpoint())
                    .setCredentialsProvider(connection.login()::credentials)
                    .setTransportChannelProvider(
                        InstantiatingHttpJsonChannelProvider.newBuilder()
                            .setExecutor(threads)
                            .build())
                    .build());
      } catch (IOException e) {
        // The first line names the source; a parser's complaint after it may quote the file.
        String source = nullToEmpty(e.getMessage()).split("': |\n", 2)[0];
        throw new CloudException(DENIED, "there are no usable credentials: " + source);
      }
    }
    return context;
  }

  @Override
  public void close() {
    threads.shutdownNow();
    synchronized (this) {
      if (context != null) {
        context.getBackgroundResources().forEach(BackgroundResource::shutdownNow);
      }
    }
  }
}
