package io.nodekeel.gcp.machinepool.internal.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import java.util.Objects;
import java.util.stream.Stream;

/** Reads a workload cluster's kubeconfig, which comes from a Secret and is not trusted. */
public final class Kubeconfigs {
  private Kubeconfigs() {}

  /** A Secret must not make the controller run a program or send one of its own files. */
  public static Config read(String kubeconfig) throws BlockedException {
    try {
      var parsed =
          new KubernetesSerialization()
              .unmarshal(kubeconfig, io.fabric8.kubernetes.api.model.Config.class);
      for (NamedAuthInfo named : parsed.getUsers()) {
        AuthInfo user = named.getUser();
        checkArgument(
            Stream.of(
                    user.getExec(),
                    user.getAuthProvider(),
                    user.getTokenFile(),
                    user.getClientKey(),
                    user.getClientCertificate())
                .allMatch(Objects::isNull));
      }
      checkArgument(
          parsed.getContexts().stream()
              .anyMatch(context -> context.getName().equals(parsed.getCurrentContext())));
      Config config = Config.fromKubeconfig(kubeconfig);
      // Otherwise a disruption budget's refusal is retried for 19 seconds.
      config.setRequestRetryBackoffLimit(0);
      return config;
    } catch (RuntimeException mayQuoteSecrets) {
      throw new BlockedException(
          "InvalidKubeconfig",
          "the workload cluster's kubeconfig must have a current context, and its token or certificate inline");
    }
  }
}
