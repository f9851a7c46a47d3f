package io.nodekeel.testkit.controlplane;

import static io.nodekeel.testkit.controlplane.Component.API_SERVER;
import static io.nodekeel.testkit.controlplane.Component.CONTROLLER_MANAGER;
import static io.nodekeel.testkit.controlplane.Component.ETCD;
import static io.nodekeel.testkit.controlplane.Component.SCHEDULER;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.SSLContext;

/**
 * A real etcd and kube-apiserver, and on request kube-scheduler and kube-controller-manager, run as
 * child processes that listen on 127.0.0.1 only.
 *
 * <pre>{@code
 * try (ControlPlane plane = ControlPlane.builder().withScheduler().start();
 *     KubernetesClient client = new KubernetesClientBuilder()
 *         .withConfig(Config.fromKubeconfig(plane.kubeconfig())).build()) {
 *   ...
 * }
 * }</pre>
 *
 * <p>The binaries are looked up in {@code KUBEBUILDER_ASSETS}, then on {@code PATH}; see {@link
 * RequiresControlPlane}. RBAC is on. There is no kubelet: a test creates Node objects and writes
 * pod status itself, and new nodes get no not-ready taint.
 *
 * <p>Instances are independent and thread-safe. One that is still open when the JVM exits is killed
 * by a shutdown hook, which {@link #close} removes.
 */
public final class ControlPlane implements AutoCloseable {
  private final Workspace workspace;
  private final Credentials credentials;
  private final ProcessSupervisor supervisor;
  private boolean closed;

  private ControlPlane(Workspace workspace, Builder plan)
      throws IOException, GeneralSecurityException, InterruptedException {
    this.workspace = workspace;
    credentials = Credentials.createIn(workspace.directory());
    supervisor = new ProcessSupervisor(workspace, plan.binaries, credentials, plan.startTimeout);
  }

  /** A builder for etcd and the API server, to which more can be added. */
  public static Builder builder() {
    return new Builder(System.getenv());
  }

  /** The address of the API server. It stays the same across restarts. */
  public URI url() {
    return url(API_SERVER);
  }

  /** The address of a component, for example to read its {@code /metrics}. */
  public synchronized URI url(Component component) {
    return supervisor.url(component);
  }

  /** The text of a kubeconfig with full rights. It holds {@link #adminToken}. */
  public String kubeconfig() {
    return kubeconfigWithToken(adminToken());
  }

  /** The text of a kubeconfig for another identity, such as a ServiceAccount's requested token. */
  public String kubeconfigWithToken(String token) {
    return credentials.kubeconfig(url(), token);
  }

  /** A file that holds {@link #kubeconfig}, for child processes. It goes on {@link #close}. */
  public Path kubeconfigFile() {
    return workspace.directory().resolve(ComponentCommand.KUBECONFIG_FILE);
  }

  /** The bearer token of a member of {@code system:masters}, made for this instance alone. */
  public String adminToken() {
    return credentials.adminToken();
  }

  /** The self-signed certificate for 127.0.0.1 that the components serve, in PEM form. */
  public String certificatePem() {
    return credentials.certificatePem();
  }

  /**
   * A context that both trusts and serves {@link #certificatePem}: for a client of the components,
   * or for a webhook that the API server calls.
   */
  public SSLContext sslContext() {
    return credentials.sslContext();
  }

  /** What a component has logged since it last started. */
  public synchronized String log(Component component) {
    return supervisor.log(component);
  }

  /**
   * Kills the API server, as a crash would. Its objects stay in etcd. Does nothing if it is down.
   */
  public synchronized void stopApiServer() {
    supervisor.kill(API_SERVER);
  }

  /**
   * Starts a stopped API server at the same address and waits until it is ready. Does nothing if it
   * is running.
   *
   * @throws ControlPlaneException if it does not come up
   */
  public synchronized void startApiServer() {
    if (closed) {
      throw new IllegalStateException("the control plane is closed");
    }
    if (!supervisor.isRunning(API_SERVER)) {
      try {
        supervisor.restart(API_SERVER);
      } catch (IOException | InterruptedException e) {
        throw couldNotStart(e);
      }
    }
  }

  /** Kills the API server and starts it again, which breaks every open watch. */
  public synchronized void restartApiServer() {
    stopApiServer();
    startApiServer();
  }

  /** Kills the processes and deletes their files. A second call does nothing. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      workspace.close();
    }
  }

  private synchronized void startAll(Builder plan) throws IOException, InterruptedException {
    for (Component component : plan.components) {
      supervisor.start(component, () -> commandOf(component, plan));
      if (component == API_SERVER) {
        Files.writeString(kubeconfigFile(), kubeconfig());
      }
    }
  }

  private ComponentCommand commandOf(Component component, Builder plan) throws IOException {
    ComponentCommand standard =
        switch (component) {
          case ETCD -> ComponentCommand.etcd();
          case API_SERVER -> ComponentCommand.apiServer(url(ETCD));
          case SCHEDULER -> ComponentCommand.scheduler();
          case CONTROLLER_MANAGER -> ComponentCommand.controllerManager(plan.controllers);
        };
    return standard.with(plan.flags.getOrDefault(component, List.of()));
  }

  private static ControlPlaneException couldNotStart(Exception cause) {
    if (cause instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new ControlPlaneException("could not start the control plane: " + cause, cause);
  }

  /** Chooses the components and their settings. Not thread-safe. */
  public static final class Builder {
    /** Without node-lifecycle-controller, which marks nodes that have no kubelet as lost. */
    private static final List<String> STANDARD_CONTROLLERS =
        List.of(
            "disruption-controller",
            "deployment-controller",
            "replicaset-controller",
            "garbage-collector-controller",
            "pod-garbage-collector-controller",
            "namespace-controller");

    private final Binaries binaries;
    private final Set<Component> components = EnumSet.of(ETCD, API_SERVER);
    private final Map<Component, List<String>> flags = new EnumMap<>(Component.class);
    private List<String> controllers = STANDARD_CONTROLLERS;
    private Duration startTimeout = Duration.ofMinutes(2);

    Builder(Map<String, String> environment) {
      binaries = new Binaries(environment);
    }

    /** Adds kube-scheduler with its default profile. */
    public Builder withScheduler() {
      components.add(SCHEDULER);
      return this;
    }

    /**
     * Adds kube-controller-manager with the named controllers. If none is named, it runs those for
     * disruption budgets, Deployments, ReplicaSets, namespaces and garbage collection.
     */
    public Builder withControllerManager(String... controllers) {
      components.add(CONTROLLER_MANAGER);
      this.controllers = controllers.length == 0 ? STANDARD_CONTROLLERS : List.of(controllers);
      return this;
    }

    /**
     * Passes further flags, such as {@code --feature-gates=...}, to a component if it runs.
     *
     * @throws IllegalArgumentException for a flag that would move a listener
     */
    public Builder withFlags(Component component, String... more) {
      for (String flag : more) {
        // Kubernetes reads an underscore in a name as a hyphen.
        if (flag.replace('_', '-')
            .matches("--?(bind-address|secure-port|listen-[a-z-]+|config-file)(=.*)?")) {
          throw new IllegalArgumentException(
              flag + " is refused: the control plane keeps its listeners on free loopback ports");
        }
      }
      flags.computeIfAbsent(component, unused -> new ArrayList<>()).addAll(List.of(more));
      return this;
    }

    /** How long each component may take to become ready. The default is two minutes. */
    public Builder withStartTimeout(Duration timeout) {
      if (timeout.isNegative() || timeout.isZero()) {
        throw new IllegalArgumentException("the start timeout must be positive, not " + timeout);
      }
      startTimeout = timeout;
      return this;
    }

    /**
     * Starts the components and waits until all are ready.
     *
     * @throws ControlPlaneException if one is missing or fails; nothing is then left behind
     */
    public ControlPlane start() {
      components.forEach(binaries::require);
      try {
        Workspace workspace = new Workspace();
        try {
          ControlPlane plane = new ControlPlane(workspace, this);
          plane.startAll(this);
          return plane;
        } catch (IOException
            | GeneralSecurityException
            | InterruptedException
            | RuntimeException e) {
          workspace.close();
          throw e;
        }
      } catch (IOException | GeneralSecurityException | InterruptedException e) {
        throw couldNotStart(e);
      }
    }
  }
}
