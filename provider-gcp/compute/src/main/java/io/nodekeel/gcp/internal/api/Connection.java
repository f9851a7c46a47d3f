package io.nodekeel.gcp.internal.api;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.auth.Credentials;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Set;

/**
 * How Compute is reached.
 *
 * @param endpoint a URL without a path
 * @param timeout for one HTTP call
 * @param pollPause the first pause between two looks at an operation; later ones are longer
 */
public record Connection(String endpoint, Login login, Duration timeout, Duration pollPause) {
  public static final String COMPUTE = "https://compute.googleapis.com";

  /** Gives credentials. It is first asked when a call is made, since it may use the network. */
  @FunctionalInterface
  public interface Login {
    Credentials credentials() throws IOException;
  }

  /**
   * Cuts the API's path off an endpoint.
   *
   * @throws IllegalArgumentException if tokens would cross a network in the clear
   */
  public static String endpointOf(String url) {
    URI uri = URI.create(url);
    String host = nullToEmpty(uri.getHost());
    boolean loopback = Set.of("localhost", "127.0.0.1", "[::1]").contains(host);
    checkArgument(
        !host.isEmpty()
            && ("https".equals(uri.getScheme()) || (loopback && "http".equals(uri.getScheme()))),
        "an endpoint must be an https URL, or an http URL on loopback");
    int port = uri.getPort() >= 0 ? uri.getPort() : "https".equals(uri.getScheme()) ? 443 : 80;
    return uri.getScheme() + "://" + host + ":" + port;
  }
}
