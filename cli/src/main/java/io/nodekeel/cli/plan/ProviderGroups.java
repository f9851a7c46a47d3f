package io.nodekeel.cli.plan;

import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.cli.options.ConfigFile;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.PassResult;
import io.nodekeel.kubernetes.ClusterDump;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Reads the node groups of the provider that the settings name, as a dry run would. */
public final class ProviderGroups {
  private static final int ATTEMPTS = 20;

  private ProviderGroups() {}

  /** None if no provider is named. */
  public static Collection<GroupView> read(Settings settings, ClusterDump cluster)
      throws IOException, InterruptedException {
    if (settings.find(ConfigFile.PROVIDER).isEmpty()) {
      return List.of();
    }
    try (Autoscaler autoscaler = Autoscaler.builder().cluster(cluster).settings(settings).build()) {
      for (int attempt = 1; ; attempt++) {
        PassResult pass = autoscaler.plan();
        Optional<Reason> trouble =
            pass.skipped().or(() -> pass.snapshot().unreadGroups().values().stream().findFirst());
        if (trouble.isEmpty()) {
          return pass.snapshot().groups().values();
        } else if (trouble.get().code() == Reason.Code.MISCONFIGURED) {
          throw new ConfigException(trouble.get().message());
        } else if (attempt == ATTEMPTS) {
          throw new IOException(
              "the provider's groups cannot be read; try nodekeel doctor. "
                  + trouble.get().message());
        }
        TimeUnit.SECONDS.sleep(1);
      }
    }
  }
}
