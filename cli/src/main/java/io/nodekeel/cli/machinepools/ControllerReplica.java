package io.nodekeel.cli.machinepools;

import com.google.common.util.concurrent.Uninterruptibles;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.config.Settings;
import io.nodekeel.gcp.machinepool.MachinePoolController;
import io.nodekeel.kubernetes.internal.leader.Identity;
import io.nodekeel.kubernetes.internal.leader.LeaderElection;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The controller under leader election. A standby watches too, so it takes over at once. */
final class ControllerReplica implements AutoCloseable {
  static final String SECTION = "machine-pools";

  private static final Logger log = LoggerFactory.getLogger(ControllerReplica.class);
  private static final Duration PATIENCE_ON_CLOSE = Duration.ofSeconds(3);

  private final LeaderElection election;
  private final MachinePoolController controller;
  private boolean wasLeading;

  /** Throws {@link IllegalStateException} if a CRD or a permission is missing. */
  ControllerReplica(KubernetesClient client, Settings settings) {
    Identity identity = Identity.of(client, settings);
    // The autoscaler may run in the same namespace, with the Lease of the plain name.
    LeaderElection lease =
        new LeaderElection(
            client,
            identity.namespace(),
            identity.name() + "-machinepool",
            identity.replica(),
            settings.get(LeaderElection.LEASE_DURATION));
    election = lease;
    controller =
        MachinePoolController.start(
            client, settings.section(SECTION), Clock.systemUTC(), () -> lease.term().isPresent());
  }

  /** Competes for the lease again if it was lost, and logs a change. For one thread. */
  void campaign() {
    election.campaign();
    boolean leading = isLeading();
    if (leading && !wasLeading) {
      log.info("This replica leads");
    } else if (!leading && wasLeading) {
      log.warn("The lease is lost; this replica stands by");
    }
    wasLeading = leading;
  }

  boolean isLeading() {
    return election.term().isPresent();
  }

  Optional<String> watchTrouble() {
    return controller.isHealthy() ? Optional.empty() : Optional.of("A watch is down.");
  }

  Optional<String> leaseTrouble() {
    return election.trouble();
  }

  /** Frees the lease after the last pass has ended. If that fails, the lease expires. */
  @Override
  public void close() {
    try {
      controller.close();
    } finally {
      Thread resigning = new Thread(election::resign, "nodekeel-resign");
      resigning.setDaemon(true);
      resigning.start();
      Uninterruptibles.joinUninterruptibly(resigning, PATIENCE_ON_CLOSE);
    }
  }
}
