package io.nodekeel.nebius.internal.rpc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One channel for each host, opened when it is first used. Thread-safe. */
public final class Channels implements AutoCloseable {
  /** A page of instances carries the cloud-init text of each, which outgrows gRPC's 4 MiB. */
  private static final int LARGEST_REPLY_BYTES = 64 << 20;

  private final ImmutableMap<Host, HostAndPort> addresses;
  private final ChannelCredentials security;
  private final Map<Host, ManagedChannel> open = new EnumMap<>(Host.class);
  private boolean closed;

  public Channels(Map<Host, HostAndPort> addresses, ChannelCredentials security) {
    this.addresses = ImmutableMap.copyOf(addresses);
    this.security = security;
  }

  HostAndPort address(Host host) {
    return requireNonNull(addresses.get(host));
  }

  synchronized ManagedChannel to(Host host) throws CloudException {
    if (closed) {
      throw new CloudException(CloudError.Kind.INVALID, "the provider is closed");
    }
    if (!addresses.containsKey(host)) {
      throw new CloudException(
          CloudError.Kind.INVALID,
          "the API's endpoints are overridden, and 'provider."
              + host.settingKey()
              + "' is not set");
    }
    return open.computeIfAbsent(host, this::connect);
  }

  private ManagedChannel connect(Host host) {
    HostAndPort address = address(host);
    return Grpc.newChannelBuilderForAddress(address.getHost(), address.getPort(), security)
        .userAgent("nodekeel")
        .keepAliveTime(20, TimeUnit.SECONDS)
        .keepAliveTimeout(10, TimeUnit.SECONDS)
        .maxInboundMessageSize(LARGEST_REPLY_BYTES)
        .build();
  }

  @Override
  public synchronized void close() {
    closed = true;
    open.values().forEach(ManagedChannel::shutdownNow);
    open.clear();
  }
}
