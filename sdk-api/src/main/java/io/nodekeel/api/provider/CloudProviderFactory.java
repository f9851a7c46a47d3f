package io.nodekeel.api.provider;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import java.util.List;

/**
 * The entry point of a cloud plug-in, listed in {@code
 * META-INF/services/io.nodekeel.api.provider.CloudProviderFactory}. It needs a public constructor
 * without arguments, and does no I/O before {@link #create}. Implementations are thread-safe.
 */
public interface CloudProviderFactory {
  /** The value of {@code provider.name} that selects this plug-in. */
  String name();

  /**
   * The keys that it accepts under {@code provider.}. Any other is refused before it is created.
   */
  default List<Setting<?>> settings() {
    return List.of();
  }

  /**
   * Creates a provider. It may read local files, but leaves calls to the cloud for later.
   *
   * @throws ConfigException if the settings cannot be used
   */
  CloudProvider create(ProviderContext context);
}
