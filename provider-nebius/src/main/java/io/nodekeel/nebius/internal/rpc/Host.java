package io.nodekeel.nebius.internal.rpc;

import com.google.common.net.HostAndPort;

/** An API host. Each has a channel of its own. */
public enum Host {
  MK8S("mk8s"),
  COMPUTE("compute"),
  TOKENS("tokens.iam"),
  CALCULATOR("api.calculator.billing-data-plane");

  private final String prefix;

  Host(String prefix) {
    this.prefix = prefix;
  }

  public HostAndPort under(HostAndPort domain) {
    return HostAndPort.fromParts(prefix + "." + domain.getHost(), domain.getPort());
  }
}
