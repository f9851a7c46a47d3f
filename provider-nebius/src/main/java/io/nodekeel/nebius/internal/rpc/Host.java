package io.nodekeel.nebius.internal.rpc;

import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;

/** An API host. Each has a channel of its own. */
public enum Host {
  MK8S("mk8s"),
  COMPUTE("compute"),
  TOKENS("tokens.iam"),
  CALCULATOR("api.calculator.billing-data-plane"),
  PROJECTS("cpl.iam"),
  ADVISOR("capacity-advisor.billing-cpl"),
  QUOTAS("quota-dispatcher.billing-cpl"),
  PRICING("pricing-policies.billing-cpl");

  private final String prefix;

  Host(String prefix) {
    this.prefix = prefix;
  }

  /** Whether settings may leave it without an address, which loses only what it would tell. */
  public boolean isOptional() {
    return switch (this) {
      case MK8S, COMPUTE, TOKENS, CALCULATOR -> false;
      case PROJECTS, ADVISOR, QUOTAS, PRICING -> true;
    };
  }

  /** The key, under {@code provider.}, of the setting that gives its address. */
  public String settingKey() {
    return "endpoints." + Ascii.toLowerCase(name());
  }

  public HostAndPort under(HostAndPort domain) {
    return HostAndPort.fromParts(prefix + "." + domain.getHost(), domain.getPort());
  }
}
