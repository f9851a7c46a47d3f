package io.nodekeel.testkit.controlplane;

import static io.nodekeel.testkit.controlplane.Credentials.CERTIFICATE_FILE;
import static io.nodekeel.testkit.controlplane.Credentials.PRIVATE_KEY_FILE;
import static io.nodekeel.testkit.controlplane.Credentials.TOKEN_FILE;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.stream.Stream;

/**
 * How to run a component on free loopback ports. File names are relative to the control plane's
 * directory.
 *
 * @param url where the component listens
 * @param readyPath the path that answers 200 once it serves
 */
record ComponentCommand(List<String> flags, URI url, String readyPath) {
  static final String KUBECONFIG_FILE = "kubeconfig";

  private static final String LOOPBACK = "127.0.0.1";

  static ComponentCommand etcd() throws IOException {
    try (ServerSocket clientPort = freePort();
        ServerSocket peerPort = freePort()) {
      URI client = url("http", clientPort);
      URI peer = url("http", peerPort);
      return new ComponentCommand(
          List.of(
              "--data-dir=etcd",
              "--unsafe-no-fsync",
              "--listen-client-urls=" + client,
              "--advertise-client-urls=" + client,
              "--listen-peer-urls=" + peer,
              "--initial-advertise-peer-urls=" + peer,
              "--initial-cluster=default=" + peer,
              // A single etcd member waits for one election timeout before it serves, so keep that
              // short.
              "--heartbeat-interval=20",
              "--election-timeout=200"),
          client,
          "/health");
    }
  }

  static ComponentCommand apiServer(URI etcd) throws IOException {
    return secure("/readyz")
        .with(
            List.of(
                "--etcd-servers=" + etcd,
                "--advertise-address=" + LOOPBACK,
                "--endpoint-reconciler-type=none",
                "--token-auth-file=" + TOKEN_FILE,
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://" + LOOPBACK,
                "--service-account-key-file=" + CERTIFICATE_FILE,
                "--service-account-signing-key-file=" + PRIVATE_KEY_FILE,
                "--service-cluster-ip-range=10.0.0.0/24",
                // These plug-ins wait for controllers and kubelets that do not run here.
                "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition"));
  }

  static ComponentCommand scheduler() throws IOException {
    return apiClient("/readyz");
  }

  static ComponentCommand controllerManager(List<String> controllers) throws IOException {
    return apiClient("/healthz").with(List.of("--controllers=" + String.join(",", controllers)));
  }

  /** Appends flags. Of two flags with one name, the components take the later. */
  ComponentCommand with(List<String> more) {
    return new ComponentCommand(
        Stream.concat(flags.stream(), more.stream()).toList(), url, readyPath);
  }

  private static ComponentCommand apiClient(String readyPath) throws IOException {
    return secure(readyPath)
        .with(
            List.of(
                "--kubeconfig=" + KUBECONFIG_FILE,
                "--authentication-kubeconfig=" + KUBECONFIG_FILE,
                "--authorization-kubeconfig=" + KUBECONFIG_FILE,
                "--authentication-skip-lookup",
                "--leader-elect=false",
                "--kube-api-qps=5000",
                "--kube-api-burst=5000"));
  }

  private static ComponentCommand secure(String readyPath) throws IOException {
    try (ServerSocket port = freePort()) {
      return new ComponentCommand(
          List.of(
              "--bind-address=" + LOOPBACK,
              "--secure-port=" + port.getLocalPort(),
              "--tls-cert-file=" + CERTIFICATE_FILE,
              "--tls-private-key-file=" + PRIVATE_KEY_FILE),
          url("https", port),
          readyPath);
    }
  }

  @SuppressWarnings("AddressSelection") // A literal has one address.
  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK));
  }

  private static URI url(String scheme, ServerSocket port) {
    return URI.create(scheme + "://" + LOOPBACK + ":" + port.getLocalPort());
  }
}
