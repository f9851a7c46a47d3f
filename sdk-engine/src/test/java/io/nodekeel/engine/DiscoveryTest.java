package io.nodekeel.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.ProviderContext;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class DiscoveryTest {
  private static final String TOKEN = "s3cr3t-t0ken";

  @TempDir Path classes;
  private final List<Decision> decisions = new ArrayList<>();

  /** A provider that is careless with its secret. */
  public static final class Leaky implements CloudProviderFactory, CloudProvider {
    private static final Setting<String> SECRET = Setting.secret("token", "The token.");

    private String token;
    private boolean closed;

    @Override
    public String name() {
      return "leaky";
    }

    @Override
    public List<Setting<?>> settings() {
      return List.of(SECRET);
    }

    @Override
    public CloudProvider create(ProviderContext context) {
      token = context.settings().get(SECRET);
      return this;
    }

    @Override
    public List<NodeGroup> nodeGroups() {
      throw new IllegalStateException("rejected Bearer " + token);
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  @Test
  void createsTheNamedProviderFromTheHostsClassLoaderAndClosesIt() throws IOException {
    Leaky provider;
    try (Autoscaler autoscaler = build(Map.of("provider.name", "leaky", "provider.token", TOKEN))) {
      provider = (Leaky) autoscaler.provider();
      assertThat(provider.token).isEqualTo(TOKEN);
    }

    assertThat(provider.closed).isTrue();
  }

  @Test
  void aSecretThatAProviderThrowsIsBlankedOut() throws IOException {
    try (Autoscaler autoscaler = build(Map.of("provider.name", "leaky", "provider.token", TOKEN))) {
      assertThat(autoscaler.step().skipped().orElseThrow().message()).contains("Bearer [secret]");
    }

    assertThat(decisions).singleElement().asString().contains("Bearer [secret]");
  }

  @Test
  void theProvidersOwnKeysAreChecked() {
    assertThatThrownBy(() -> build(Map.of("provider.name", "leaky", "provider.tokn", TOKEN)))
        .hasMessageEndingWith("did you mean 'provider.token'?")
        .hasMessageNotContaining(TOKEN);
    assertThatThrownBy(() -> build(Map.of("provider.name", "leaky")))
        .hasMessageContaining("'provider.token' is required");
  }

  @Test
  void aMissingNameListsTheChoicesUnlessItIsMistyped() {
    assertThatThrownBy(() -> build(Map.of())).hasMessageContaining("the class path offers [leaky]");
    assertThatThrownBy(() -> build(Map.of("provider.nam", "leaky")))
        .hasMessageEndingWith("did you mean 'provider.name'?");
  }

  private Autoscaler build(Map<String, String> settings) throws IOException {
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(
        services.resolve(CloudProviderFactory.class.getName()), Leaky.class.getName());
    try (URLClassLoader loader =
        new URLClassLoader(new URL[] {classes.toUri().toURL()}, getClass().getClassLoader())) {
      return Autoscaler.builder()
          .cluster(new FakeCluster())
          .classLoader(loader)
          .settings(Settings.of(settings))
          .listener(decisions::add)
          .build();
    }
  }
}
