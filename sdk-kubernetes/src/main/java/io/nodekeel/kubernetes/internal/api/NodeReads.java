package io.nodekeel.kubernetes.internal.api;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.kubernetes.internal.source.BindingApi;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Reads a node, and the pods that are on it or on their way to it, from the API server.
 * Thread-safe.
 */
public final class NodeReads {

  private static final int MAX_LABEL_LENGTH = 63;

  /** The server indexes pods by this field alone, so it spares a scan of those that are bound. */
  private static final String UNBOUND = "spec.nodeName=";

  private final ApiServer server;
  private final ObjectParser parser;
  private final ClusterView view;
  private final NodeFinder finder;

  public NodeReads(ApiServer server, ObjectParser parser, ClusterView view, Clock clock) {
    this.server = server;
    this.parser = parser;
    this.view = view;
    finder = new NodeFinder(server, parser, view, clock);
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
        view.byIndex(Kinds.NODE, node.providerId()).stream().map(NodeInfo::name).toList();
    return names.size() > 1
        ? node.toBuilder()
            .protectedBecause(
                "the Nodes " + names + " share its provider ID; delete the one that is stale")
            .build()
        : node;
  }

  private Node withPods(NodeInfo node) {
    // Bound pods come last, so that a pod which is bound between the reads is among them.
    List<Binding> bindings = new ArrayList<>();
    Map<Kind<?>, String> missed = new HashMap<>();
    for (BindingApi api : parser.sources().bindingApis()) {
      try {
        bindings.addAll(bindingsTo(node.name(), api));
      } catch (KubernetesClientException e) {
        missed.put(api.kind(), ReadFailure.of(api.kind(), "list and watch", e).cause());
      }
    }
    Map<String, PodInfo> pods = new TreeMap<>();
    Consumer<HasMetadata> keep =
        object ->
            Optional.ofNullable(parser.parse(Kinds.POD, object).info())
                .ifPresent(pod -> pods.put(pod.id(), pod));
    for (BindingApi api : parser.sources().bindingApis()) {
      if (missed.containsKey(api.kind())) {
        listPods(UNBOUND + ",spec.schedulerName=" + api.schedulerName(), keep);
      }
    }
    listPods(UNBOUND + ",status.nominatedNodeName=" + node.name(), keep);
    listPods("spec.nodeName=" + node.name(), keep);
    for (Binding binding : bindings) {
      ObjectReference pod = Kinds.POD.reference(binding.podId(), "");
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
    server.list(Kinds.POD, "v1", new ListOptionsBuilder().withFieldSelector(fields), each);
  }

  private List<Binding> bindingsTo(String node, BindingApi api) {
    List<Binding> bindings = new ArrayList<>();
    server
        .servedVersion(api.kind())
        .ifPresent(
            version -> {
              server.list(
                  api.kind(),
                  version,
                  new ListOptionsBuilder()
                      .withLabelSelector(
                          node.length() > MAX_LABEL_LENGTH ? null : api.nodeLabel() + "=" + node),
                  object ->
                      Optional.ofNullable(parser.parse(api.kind(), object).info())
                          .filter(binding -> binding.node().equals(node))
                          .ifPresent(bindings::add));
              // A request without the label is known only to the view. If that is out of date, the
              // node is at worst kept longer.
              bindings.addAll(view.byIndex(api.kind(), Binding.underWayTo(node)));
            });
    return bindings;
  }
}
