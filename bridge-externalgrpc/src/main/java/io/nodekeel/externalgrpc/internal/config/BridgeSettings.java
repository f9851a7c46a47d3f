package io.nodekeel.externalgrpc.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import io.nodekeel.api.cluster.NodeLabels;
import io.nodekeel.api.config.Setting;
import java.nio.file.Path;
import java.time.Duration;

/** The keys that the bridge reads. */
public final class BridgeSettings {
  public static final Setting<HostAndPort> ADDRESS =
      Setting.of(
              "externalgrpc.address",
              "Where Cluster Autoscaler connects.",
              "HOST:PORT, such as 0.0.0.0:8086",
              text -> {
                HostAndPort address = HostAndPort.fromString(text);
                checkArgument(address.hasPort() && !address.getHost().isEmpty());
                return address;
              })
          .withDefault("127.0.0.1:8086");
  static final Setting<Path> CERTIFICATE_FILE =
      file("externalgrpc.certificate-file", "The bridge's certificate chain, as PEM.");
  static final Setting<Path> KEY_FILE =
      file("externalgrpc.key-file", "The certificate's private key, as PKCS #8 PEM.");
  static final Setting<Path> CLIENT_CA_FILE =
      file("externalgrpc.client-ca-file", "The authorities whose clients are let in, as PEM.");
  static final Setting<Boolean> PLAINTEXT =
      Setting.flag("externalgrpc.plaintext", "Serves without TLS, to anyone who can connect.")
          .withDefault("false");
  public static final Setting<String> GPU_LABEL =
      Setting.text("externalgrpc.gpu-label", "The node label whose value is the GPU model.")
          .withDefault(NodeLabels.GPU_MODEL);
  public static final Setting<Duration> REFRESH_INTERVAL =
      Setting.duration(
              "externalgrpc.refresh-interval",
              "The least time between routine readings of a group.",
              Duration.ZERO)
          .withDefault("10s");
  public static final Setting<Duration> CALL_TIMEOUT =
      Setting.duration(
              "externalgrpc.call-timeout",
              "When a call to the cloud is interrupted.",
              Duration.ofSeconds(1))
          .withDefault("1m");

  public static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          ADDRESS,
          CERTIFICATE_FILE,
          KEY_FILE,
          CLIENT_CA_FILE,
          PLAINTEXT,
          GPU_LABEL,
          REFRESH_INTERVAL,
          CALL_TIMEOUT);

  private BridgeSettings() {}

  private static Setting<Path> file(String key, String description) {
    return Setting.of(key, description, "a path", text -> Path.of(text));
  }
}
