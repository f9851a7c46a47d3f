package io.nodekeel.gcp.machinepool.internal.cloud;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.UncheckedExecutionException;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.Connection;
import io.nodekeel.gcp.internal.api.Logins;
import io.nodekeel.gcp.machinepool.internal.BlockedException;
import io.nodekeel.gcp.machinepool.internal.cluster.ManagementCluster;
import io.nodekeel.gcp.machinepool.internal.cluster.Owners;
import java.time.Duration;
import java.util.List;

/** A connection to Compute for each set of credentials and endpoint in use. Thread-safe. */
public final class ComputeConnections implements AutoCloseable {
  private final ManagementCluster kubernetes;
  private final Connection own;
  private final String resourceManager;
  private final LoadingCache<Access, ComputeApi> connections;

  /** The key is empty for the controller's own credentials. */
  private record Access(String endpoint, String secret, String key) {
    @Override
    public String toString() {
      return endpoint + " " + secret;
    }
  }

  public ComputeConnections(ManagementCluster kubernetes, Connection own, String resourceManager) {
    this.kubernetes = kubernetes;
    this.own = own;
    this.resourceManager = resourceManager;
    connections =
        CacheBuilder.newBuilder()
            .expireAfterAccess(Duration.ofHours(1))
            .<Access, ComputeApi>removalListener(
                removed -> requireNonNull(removed.getValue()).close())
            .build(CacheLoader.from(this::open));
  }

  /** Either argument is empty to use the controller's own. */
  public ComputeApi connect(String secret, String endpoint) throws BlockedException {
    List<String> parts = Splitter.on('/').splitToList(secret);
    String key =
        secret.isEmpty()
            ? ""
            : kubernetes.secret(parts.get(0), parts.get(1), "credentials", "InvalidCredentials");
    try {
      return connections.getUnchecked(new Access(trusted(endpoint, own.endpoint()), secret, key));
    } catch (UncheckedExecutionException e) {
      if (e.getCause() instanceof ConfigException badKey) {
        throw new BlockedException("InvalidCredentials", nullToEmpty(badKey.getMessage()));
      }
      throw e;
    }
  }

  public String resourceManager(Owners owners) throws BlockedException {
    return trusted(owners.endpoint("resourceManager"), resourceManager);
  }

  /** Whoever may edit a GCPCluster must not be able to have tokens sent to a host of theirs. */
  private static String trusted(String wanted, String configured) throws BlockedException {
    if (wanted.isEmpty()) {
      return configured;
    }
    try {
      String endpoint = Connection.endpointOf(wanted);
      checkArgument(endpoint.equals(configured) || endpoint.endsWith(".googleapis.com:443"));
      return endpoint;
    } catch (IllegalArgumentException e) {
      throw new BlockedException(
          "UntrustedEndpoint",
          "the GCPCluster's serviceEndpoints must be under googleapis.com, or be the controller's own");
    }
  }

  private ComputeApi open(Access access) {
    Connection.Login login =
        access.key().isEmpty()
            ? own.login()
            : Logins.key(access.key().getBytes(UTF_8), "Secret " + access.secret());
    return new ComputeApi(new Connection(access.endpoint(), login, own.timeout(), own.pollPause()));
  }

  @Override
  public void close() {
    connections.invalidateAll();
  }
}
