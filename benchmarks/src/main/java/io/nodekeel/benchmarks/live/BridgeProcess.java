package io.nodekeel.benchmarks.live;

import io.nodekeel.api.config.Settings;
import io.nodekeel.externalgrpc.ExternalGrpcBridge;
import java.io.IOException;
import java.time.Clock;
import java.util.Map;

/** Serves the simulated cloud to a Cluster Autoscaler. */
public final class BridgeProcess {
  private BridgeProcess() {}

  /** Takes the number of machines to start with. */
  public static void main(String[] args) throws IOException {
    Settings settings =
        Settings.of(Map.of("externalgrpc.address", "127.0.0.1:0", "externalgrpc.plaintext", true));
    ExternalGrpcBridge bridge =
        ExternalGrpcBridge.start(
            ReportingCloud.start(Integer.parseInt(args[0])), settings, Clock.systemUTC());
    ReportingCloud.report("port", bridge.port());
  }
}
