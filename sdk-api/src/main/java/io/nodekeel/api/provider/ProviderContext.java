package io.nodekeel.api.provider;

import static java.util.Objects.requireNonNull;

import io.nodekeel.api.config.Settings;
import java.time.Clock;
import java.util.concurrent.Executor;

/** What the host lends to a provider. The provider closes none of it. Immutable. */
public final class ProviderContext {
  private final Settings settings;
  private final Clock clock;
  private final Executor executor;
  private final StateStore stateStore;

  private ProviderContext(
      Settings settings, Clock clock, Executor executor, StateStore stateStore) {
    this.settings = requireNonNull(settings);
    this.clock = requireNonNull(clock);
    this.executor = requireNonNull(executor);
    this.stateStore = requireNonNull(stateStore);
  }

  public static ProviderContext of(
      Settings settings, Clock clock, Executor executor, StateStore stateStore) {
    return new ProviderContext(settings, clock, executor, stateStore);
  }

  /** The values under {@code provider.}, without that prefix. */
  public Settings settings() {
    return settings;
  }

  /** The only source of time that a provider should use. */
  public Clock clock() {
    return clock;
  }

  /** For blocking work. It may run a task on the calling thread. */
  public Executor executor() {
    return executor;
  }

  /** For work of several steps that must outlive a crash. Start keys with the provider's name. */
  public StateStore stateStore() {
    return stateStore;
  }
}
