package io.nodekeel.engine.internal.config;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.nodekeel.api.config.Setting;
import java.util.stream.Stream;

/**
 * The keys that our other modules read, so that one file serves every host, whichever of them it
 * has. They are listed in full so that a typo is still refused. A value is checked by the module
 * that reads it.
 */
final class SharedFileKeys {
  static final ImmutableList<Setting<?>> ALL =
      Stream.of(
              "kubernetes.namespace",
              "kubernetes.name",
              "kubernetes.lease-duration",
              "kubernetes.events",
              "kubernetes.provisioning-requests",
              "kubernetes.capacity-buffers",
              "kubernetes.expendable-priority",
              "kubernetes.evict-local-storage",
              "kubernetes.evict-system-pods",
              "kubernetes.evict-controllers",
              "kubernetes.kai-scheduler-name",
              "kubernetes.spreading-schedulers",
              "http.address",
              "log.format",
              "provider.outages",
              "provider.events",
              "machine-pools.namespace",
              "machine-pools.resync-interval",
              "machine-pools.busy-interval",
              "machine-pools.credentials-file",
              "machine-pools.access-token",
              "machine-pools.endpoint",
              "machine-pools.resource-manager-endpoint",
              "machine-pools.timeout",
              "machine-pools.poll-pause",
              "webhook.address",
              "webhook.certificate-file",
              "webhook.key-file",
              "webhook.allow-zero-minimums",
              "externalgrpc.address",
              "externalgrpc.certificate-file",
              "externalgrpc.key-file",
              "externalgrpc.client-ca-file",
              "externalgrpc.plaintext",
              "externalgrpc.gpu-label",
              "externalgrpc.refresh-interval",
              "externalgrpc.call-timeout",
              "externalgrpc.state-directory")
          .<Setting<?>>map(key -> Setting.text(key, "Read by another module."))
          .collect(toImmutableList());

  private SharedFileKeys() {}
}
