package io.nodekeel.kubernetes.internal.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.Kai;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.NodeFacts;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
import io.nodekeel.kubernetes.internal.translate.ClusterView;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Reads a node and all that holds room on it from the API server. Thread-safe. */
public final class NodeReads {
  /** KAI labels each BindRequest with its node. */
  private static final String SELECTED_NODE = "selected-node";

  private static final int MAX_LABEL_LENGTH = 63;

  /** The server indexes pods by this field alone, so it spares a scan of those that are bound. */
  private static final String UNBOUND = "spec.nodeName=";

  private final ApiServer server;
  private final FactReader reader;
  private final ClusterView view;
  private final NodeFinder finder;

  public NodeReads(ApiServer server, FactReader reader, ClusterView view, Clock clock) {
    this.server = server;
    this.reader = reader;
    this.view = view;
    finder = new NodeFinder(server, reader, view, clock);
  }

  public Optional<Node> read(String providerId) throws IOException {
    try {
      return providerId.isEmpty()
          ? Optional.empty()
          : finder.find(providerId).map(this::withPods).map(this::guardedAgainstTwins);
    } catch (KubernetesClientException e) {
      throw ApiServer.failure("read the node of " + providerId, e);
    }
  }

  /** A machine that registered again under another name may be in use under either. */
  private Node guardedAgainstTwins(Node node) {
    List<String> names =
        view.under(Kind.NODE, node.providerId()).stream().map(NodeFacts::name).toList();
    return names.size() > 1
        ? node.toBuilder()
            .protectedBecause(
                "the Nodes " + names + " share its provider ID; delete the one that is stale")
            .build()
        : node;
  }

  private Node withPods(NodeFacts node) {
    // Bound pods come last, so that a pod which is bound between the reads is among them.
    List<Kai.Binding> bindings = List.of();
    Map<Kind<?>, String> missed = Map.of();
    try {
      bindings = bindingsTo(node.name());
    } catch (KubernetesClientException e) {
      missed =
          Map.of(Kind.BIND_REQUEST, ReadFailure.of(Kind.BIND_REQUEST, "list and watch", e).cause());
    }
    Map<String, PodFacts> pods = new TreeMap<>();
    Consumer<HasMetadata> keep =
        object ->
            Optional.ofNullable(reader.read(Kind.POD, object).facts())
                .ifPresent(pod -> pods.put(pod.id(), pod));
    if (!missed.isEmpty()) {
      listPods(UNBOUND + ",spec.schedulerName=" + reader.conventions().kaiScheduler(), keep);
    }
    listPods(UNBOUND + ",status.nominatedNodeName=" + node.name(), keep);
    listPods("spec.nodeName=" + node.name(), keep);
    for (Kai.Binding binding : bindings) {
      ObjectReference pod = Kind.POD.reference(binding.podId(), "");
      if (!binding.done() && !pods.containsKey(binding.podId()) && !pod.getName().isEmpty()) {
        Optional.ofNullable(
                server
                    .client()
                    .pods()
                    .inNamespace(pod.getNamespace())
                    .withName(pod.getName())
                    .get())
            .ifPresent(keep);
      }
    }
    return view.translate(node, pods.values(), bindings, missed);
  }

  private void listPods(String fields, Consumer<HasMetadata> each) {
    server.list(Kind.POD, "v1", new ListOptionsBuilder().withFieldSelector(fields), each);
  }

  private List<Kai.Binding> bindingsTo(String node) {
    List<Kai.Binding> bindings = new ArrayList<>();
    server
        .servedVersion(Kind.BIND_REQUEST)
        .ifPresent(
            version -> {
              server.list(
                  Kind.BIND_REQUEST,
                  version,
                  new ListOptionsBuilder()
                      .withLabelSelector(
                          node.length() > MAX_LABEL_LENGTH ? null : SELECTED_NODE + "=" + node),
                  object ->
                      Optional.ofNullable(reader.read(Kind.BIND_REQUEST, object).facts())
                          .filter(binding -> binding.node().equals(node))
                          .ifPresent(bindings::add));
              // One without the label is known only to the view. At worst it keeps the node.
              bindings.addAll(view.under(Kind.BIND_REQUEST, Kai.Binding.underWayTo(node)));
            });
    return bindings;
  }
}
