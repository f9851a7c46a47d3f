package io.nodekeel.cli.serve;

import com.google.common.base.Ascii;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.ProviderCatalog;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.cli.logging.ServiceLog;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.cli.process.Service;
import io.nodekeel.externalgrpc.ExternalGrpcBridge;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the bridge to Cluster Autoscaler until the process is told to stop. */
@Command(
    name = "serve-externalgrpc",
    description = "Serves a provider to a stock Cluster Autoscaler until it is stopped.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ServeExternalGrpcCommand implements Callable<Integer> {
  private static final Setting<Path> STATE_DIRECTORY =
      Setting.of(
          "externalgrpc.state-directory",
          "Where the provider keeps work that must outlive a restart.",
          "a path",
          text -> Path.of(text));

  @Option(
      names = "--config",
      paramLabel = "FILE",
      required = true,
      description = ConfigFile.DESCRIPTION)
  private Path config;

  @Override
  @SuppressWarnings("try") // The bridge serves for as long as it is open.
  public Integer call() throws InterruptedException, IOException {
    ServiceLog.start();
    Settings settings = ConfigFile.read(config);
    ServiceLog.configure(settings);
    CloudProviderFactory factory =
        ProviderCatalog.discover(getClass().getClassLoader())
            .factory(Ascii.toLowerCase(settings.get(ConfigFile.PROVIDER)));
    UnsupportedSettings.refuseAny(settings);

    Clock clock = Clock.systemUTC();
    ExecutorService executor = Executors.newCachedThreadPool();
    try (Service service = new Service();
        DirectoryStore store = openStore(settings.get(STATE_DIRECTORY));
        CloudProvider provider =
            factory.create(
                ProviderContext.of(settings.section("provider"), clock, executor, store));
        ExternalGrpcBridge bridge = ExternalGrpcBridge.start(provider, settings, clock)) {
      service.catchSignals();
      LoggerFactory.getLogger(getClass())
          .info("Only the settings under provider and externalgrpc apply to the bridge");
      service.awaitSignal();
      return 0;
    } finally {
      executor.shutdownNow();
    }
  }

  private static DirectoryStore openStore(Path directory) {
    try {
      return DirectoryStore.open(directory);
    } catch (IOException e) {
      throw new ConfigException(
          "setting '" + STATE_DIRECTORY.key() + "' names a directory that cannot be used: " + e, e);
    }
  }
}
