package io.nodekeel.scheduling.constants;

/** The condition types and reasons that the operator writes to a Config or a SchedulingShard. */
public final class KaiConditions {
  /** Whether the operator is applying a change. */
  public static final String TYPE_RECONCILING = "Reconciling";

  /** Whether the components' objects exist. */
  public static final String TYPE_DEPLOYED = "Deployed";

  /** Whether the components run. */
  public static final String TYPE_AVAILABLE = "Available";

  /** Whether what they need is installed. */
  public static final String TYPE_DEPENDENCIES_FULFILLED = "DependenciesFulfilled";

  /** Whether the installation can be used. */
  public static final String TYPE_READY = "Ready";

  /** The components' objects exist. */
  public static final String REASON_DEPLOYED = "deployed";

  /** The components run. */
  public static final String REASON_AVAILABLE = "available";

  /** The last change is applied. */
  public static final String REASON_RECONCILED = "reconciled";

  /** A change is being applied. */
  public static final String REASON_RECONCILING = "reconciling";

  /** The installation can be used. */
  public static final String REASON_READY = "ready";

  /** The installation cannot be used yet. */
  public static final String REASON_NOT_READY = "not_ready";

  /** All that is needed is installed. */
  public static final String REASON_DEPENDENCIES_FULFILLED = "dependencies_fulfilled";

  /** Something that is needed is not installed. */
  public static final String REASON_DEPENDENCIES_MISSING = "dependencies_missing";

  /** The external Prometheus answers. */
  public static final String REASON_PROMETHEUS_CONNECTED = "prometheus_connected";

  /** The external Prometheus does not answer. */
  public static final String REASON_PROMETHEUS_CONNECTION_FAILED = "prometheus_connection_failed";

  private KaiConditions() {}
}
