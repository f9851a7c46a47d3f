package io.nodekeel.kubernetes.internal.fake;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.GroupView;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.AutoscalerListener;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.PassResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates a Node in a real cluster for each simulated machine, and reports status as its kubelet
 * would. No container runs.
 */
public final class FakeFleet implements AutoscalerListener {
  private static final Setting<String> PROVIDER =
      Setting.text("provider.name", "The cloud plug-in.");

  private static final Logger LOG = LoggerFactory.getLogger(FakeFleet.class);

  private final KubernetesClient client;
  private final FakeKubelet kubelet;

  private volatile @Nullable ClusterSnapshot snapshot;
  private boolean failing;
  private boolean warned;

  public FakeFleet(KubernetesClient client) {
    this.client = client;
    kubelet = new FakeKubelet(client);
  }

  /** Whether the settings name the one provider whose machines have no Nodes of their own. */
  public static boolean suits(Settings settings) {
    return settings
        .find(PROVIDER)
        .filter(name -> Ascii.equalsIgnoreCase(name, "simulated"))
        .isPresent();
  }

  /**
   * The simulated cloud lives in memory, so each new one starts from the Nodes that the last one
   * left.
   */
  public void attachTo(Autoscaler.Builder engine) {
    snapshot = null;
    String machines =
        nodes().values().stream()
            .map(
                node -> FakeNodes.machineOf(node) + "@" + node.getMetadata().getCreationTimestamp())
            .collect(joining(","));
    engine
        .listener(this)
        .settings(
            Settings.builder()
                .put("provider.machines", machines, "the cluster's fake nodes")
                .build());
  }

  @Override
  public void onDecision(Decision decision) {}

  @Override
  public void onPass(PassResult result) {
    if (result.skipped().isEmpty()) {
      snapshot = result.snapshot();
    }
  }

  /** To be called about once a second. */
  public synchronized void reconcileIf(BooleanSupplier leading) {
    ClusterSnapshot latest = snapshot;
    try {
      if (latest != null && leading.getAsBoolean()) {
        if (!warned) {
          LOG.warn(
              "The provider is simulated: its Nodes are fake, and pods that are bound to them only seem to run");
          warned = true;
        }
        reconcile(latest);
      }
      failing = false;
    } catch (RuntimeException e) {
      if (!failing) {
        LOG.warn("The fake nodes cannot be kept up: {}", e.getMessage());
      }
      failing = true;
    }
  }

  private void reconcile(ClusterSnapshot latest) {
    Map<String, Node> unclaimed = new HashMap<>(nodes());
    List<Node> running = new ArrayList<>();
    for (GroupView group : latest.groups().values()) {
      for (Instance instance : group.state().instances()) {
        // A machine that has stopped loses its Node, and so its pods.
        Node node =
            instance.state() == Instance.State.RUNNING
                ? unclaimed.remove(instance.providerId())
                : null;
        if (node != null) {
          running.add(node);
        } else if (instance.state() == Instance.State.RUNNING) {
          client
              .resource(
                  FakeNodes.describe(
                      instance.providerId(), group.id(), group.state().template().orElseThrow()))
              .create();
        }
      }
    }
    unclaimed.values().stream()
        .filter(node -> latest.groups().containsKey(FakeNodes.groupOf(node)))
        .forEach(node -> client.resource(node).delete());
    kubelet.tend(running);
  }

  /** By provider ID. */
  private Map<String, Node> nodes() {
    return Maps.uniqueIndex(
        client.nodes().withLabel(FakeNodes.MARK).list().getItems(),
        node -> node.getSpec().getProviderID());
  }
}
