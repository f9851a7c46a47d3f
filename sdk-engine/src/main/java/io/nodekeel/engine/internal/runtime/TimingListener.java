package io.nodekeel.engine.internal.runtime;

import io.nodekeel.api.provider.CloudError;
import java.time.Duration;
import java.util.Optional;

/**
 * Hears how long the engine's work takes. The first listener that also implements this is told, on
 * the thread that did the work, so it must be quick and must not throw.
 */
public interface TimingListener {
  /** One pass of the loop has ended. */
  void onPassTimed(Duration length);

  /** One call to the provider has ended; {@code failure} is empty if it succeeded. */
  void onCloudCall(String operation, Duration length, Optional<CloudError.Kind> failure);
}
