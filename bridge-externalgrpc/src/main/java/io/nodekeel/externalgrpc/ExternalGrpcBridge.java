package io.nodekeel.externalgrpc;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.grpc.Server;
import io.grpc.ServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.externalgrpc.internal.config.BridgeSettings;
import io.nodekeel.externalgrpc.internal.config.ServerTls;
import io.nodekeel.externalgrpc.internal.groups.BridgeContext;
import io.nodekeel.externalgrpc.internal.groups.ServedGroups;
import io.nodekeel.externalgrpc.internal.protocol.CallDispatcher;
import io.nodekeel.externalgrpc.internal.protocol.ProviderService;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves a provider to a stock Cluster Autoscaler that runs with {@code
 * --cloud-provider=externalgrpc}. Thread-safe.
 *
 * <pre>{@code
 * try (ExternalGrpcBridge bridge = ExternalGrpcBridge.start(provider, settings, clock)) {
 *   shutdown.await();
 * }
 * }</pre>
 */
public final class ExternalGrpcBridge implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ExternalGrpcBridge.class);

  private static final Duration TICK = Duration.ofSeconds(10);

  /** For each stage of closing. */
  private static final Duration PATIENCE_ON_CLOSE = Duration.ofSeconds(5);

  private final ExecutorService workers = Executors.newCachedThreadPool(threads("worker"));
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(threads("timer"));
  private final Server server;

  @SuppressWarnings("FutureReturnValueIgnored") // The reads report their own failures.
  private ExternalGrpcBridge(CloudProvider provider, Settings settings, Clock clock) {
    ServerCredentials credentials = ServerTls.credentials(settings);
    HostAndPort address = settings.get(BridgeSettings.ADDRESS);
    ServedGroups groups = new ServedGroups(provider, BridgeContext.of(settings, clock, workers));
    try {
      server =
          NettyServerBuilder.forAddress(
                  new InetSocketAddress(address.getHost(), address.getPort()), credentials)
              .directExecutor()
              .callExecutor(new CallDispatcher(workers))
              .addService(new ProviderService(groups, settings.get(BridgeSettings.GPU_LABEL)))
              .build()
              .start();
    } catch (IOException e) {
      throw new ConfigException(
          "cannot listen on %s (%s); change %s"
              .formatted(address, Throwables.getRootCause(e), BridgeSettings.ADDRESS.key()),
          e);
    }
    // A deletion of several steps has to move on even while Cluster Autoscaler is away.
    timer.scheduleWithFixedDelay(
        groups::keepUp, TICK.toSeconds(), TICK.toSeconds(), TimeUnit.SECONDS);
    LOG.info("Serving Cluster Autoscaler on {}", HostAndPort.fromParts(address.getHost(), port()));
  }

  /**
   * Starts listening, without waiting for the cloud.
   *
   * @param provider stays the host's, and must be open until this is closed
   * @param settings from which those of {@link #settings} are read
   * @throws ConfigException if a setting or a file that it names is bad, or the address is taken
   */
  public static ExternalGrpcBridge start(CloudProvider provider, Settings settings, Clock clock) {
    return new ExternalGrpcBridge(provider, settings, clock);
  }

  /** The settings that are read, with their full keys. */
  public static ImmutableList<Setting<?>> settings() {
    return BridgeSettings.ALL;
  }

  /** The port listened on, which the system chooses if the address names port 0. */
  public int port() {
    return server.getPort();
  }

  /** Lets calls finish for a few seconds, interrupts the rest, and ends our threads. Idempotent. */
  @Override
  public void close() {
    timer.shutdownNow();
    server.shutdown();
    try {
      server.awaitTermination(PATIENCE_ON_CLOSE.toSeconds(), TimeUnit.SECONDS);
      server.shutdownNow();
      workers.shutdown();
      workers.awaitTermination(PATIENCE_ON_CLOSE.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      server.shutdownNow();
      Thread.currentThread().interrupt();
    }
    workers.shutdownNow();
    if (!Uninterruptibles.awaitTerminationUninterruptibly(workers, PATIENCE_ON_CLOSE)) {
      LOG.warn("A thread is still held by a call to the provider, which ignores interrupts");
    }
  }

  private static ThreadFactory threads(String role) {
    return new ThreadFactoryBuilder()
        .setNameFormat("nodekeel-bridge-" + role + "-%d")
        .setDaemon(true)
        .build();
  }
}
