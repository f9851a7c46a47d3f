package io.nodekeel.examples.provider;

import io.nodekeel.api.config.Setting;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What {@code provider.name: acme} selects. It is listed in {@code META-INF/services}. */
public final class AcmeProviderFactory implements CloudProviderFactory {
  private static final Setting<String> FOLDER =
      Setting.text("folder", "The folder that holds a file for each pool.");

  @Override
  public String name() {
    return "acme";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(FOLDER);
  }

  @Override
  public CloudProvider create(ProviderContext context) {
    AcmeClient client = new AcmeClient(Path.of(context.settings().get(FOLDER)));
    return () -> {
      try {
        return client.pools().stream().<NodeGroup>map(id -> new AcmeGroup(id, client)).toList();
      } catch (IOException e) {
        throw new CloudException(CloudError.Kind.TRANSIENT, "cannot list the pools: " + e, e);
      }
    };
  }
}
