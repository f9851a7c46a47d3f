package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/**
 * A port of the node that a pod binds. Immutable.
 *
 * @param protocol such as {@code TCP}
 * @param address an IP address, or {@link #ANY_ADDRESS}
 */
public record HostPort(String protocol, String address, int port) {
  /** Every address of the node. */
  public static final String ANY_ADDRESS = "0.0.0.0";

  public HostPort {
    requireNonNull(protocol);
    requireNonNull(address);
    checkArgument(port > 0, "a host port must be above 0: %s", port);
  }

  /** Whether one node cannot have both. */
  public boolean conflictsWith(HostPort other) {
    return port == other.port
        && protocol.equals(other.protocol)
        && (address.equals(other.address)
            || address.equals(ANY_ADDRESS)
            || other.address.equals(ANY_ADDRESS));
  }

  @Override
  public String toString() {
    return (address.equals(ANY_ADDRESS) ? "" : address + ":") + port + "/" + protocol;
  }
}
