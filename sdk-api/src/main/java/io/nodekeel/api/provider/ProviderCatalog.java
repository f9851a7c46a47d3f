package io.nodekeel.api.provider;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.api.internal.plugin.PluginCatalog;
import java.util.ServiceLoader;

/** The cloud plug-ins that a class loader offers. A broken one hides no other. Immutable. */
public final class ProviderCatalog {

  private static final PluginCatalog.Kind<CloudProviderFactory> PROVIDERS =
      new PluginCatalog.Kind<>(
          "provider",
          CloudProviderFactory.class,
          CloudProviderFactory::name,
          CloudProviderFactory::settings);

  private final PluginCatalog<CloudProviderFactory> plugins;

  private ProviderCatalog(ClassLoader loader) {
    plugins = new PluginCatalog<>(PROVIDERS, loader);
  }

  /** Finds plug-ins with {@link ServiceLoader}. Creates their factories, but no provider. */
  public static ProviderCatalog discover(ClassLoader loader) {
    return new ProviderCatalog(loader);
  }

  /** The usable factories by name. */
  public ImmutableSortedMap<String, CloudProviderFactory> factories() {
    return plugins.factories();
  }

  /** A sentence for each plug-in that cannot be used, naming its class and the cause. */
  public ImmutableList<String> problems() {
    return plugins.problems();
  }

  /**
   * The factory with this name.
   *
   * @throws ConfigException if there is none, or more than one
   */
  public CloudProviderFactory factory(String name) {
    CloudProviderFactory factory = factories().get(name);
    if (factory != null) {
      return factory;
    }
    String clash = plugins.clashes().get(name);
    if (clash != null) {
      throw new ConfigException(clash);
    }
    String hint =
        factories().isEmpty()
            ? "; add its module to the class path"
            : Spelling.suggestion(name, factories().keySet());
    throw new ConfigException(
        "there is no provider '" + name + "'" + hint + plugins.problemLines());
  }
}
