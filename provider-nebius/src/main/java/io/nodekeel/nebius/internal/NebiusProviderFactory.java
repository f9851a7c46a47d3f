package io.nodekeel.nebius.internal;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.nebius.internal.group.GroupSettings;
import io.nodekeel.nebius.internal.group.NebiusProvider;
import io.nodekeel.nebius.internal.rpc.Channels;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.rpc.Transport;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** Makes the {@code nebius} provider. */
public final class NebiusProviderFactory implements CloudProviderFactory {
  private final Map<String, String> environment;

  /** For {@link ServiceLoader}. */
  public NebiusProviderFactory() {
    this(System.getenv());
  }

  public NebiusProviderFactory(Map<String, String> environment) {
    this.environment = environment;
  }

  @Override
  public String name() {
    return "nebius";
  }

  @Override
  public List<Setting<?>> settings() {
    return ImmutableList.copyOf(
        Iterables.concat(ConnectionSettings.ALL, GroupSettings.ALL, NebiusProvider.SETTINGS));
  }

  @Override
  public CloudProvider create(ProviderContext context) {
    ConnectionSettings settings = new ConnectionSettings(context.settings(), environment);
    String clusterId = settings.clusterId();
    Channels channels = settings.channels();
    Transport transport = settings.transport(channels);
    NebiusApi api = new NebiusApi(transport, settings.tokens(transport, context.clock()));
    return new NebiusProvider(api, clusterId, settings.projectId(), context, channels::close);
  }
}
