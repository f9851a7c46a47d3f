package io.nodekeel.kubernetes;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.Taint;
import io.nodekeel.api.config.Settings;
import io.nodekeel.engine.Autoscaler;
import io.nodekeel.engine.Cluster;
import io.nodekeel.kubernetes.internal.Copies;
import io.nodekeel.kubernetes.internal.api.ApiServer;
import io.nodekeel.kubernetes.internal.api.ReadFailure;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParsedObject;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.source.RequestSource;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A cluster at one moment, for {@link Autoscaler#plan}. It is translated as a {@link
 * KubernetesCluster} is, except that pods which no scheduler has judged yet count as pending, and
 * that a node without a provider ID of its own is given one. Immutable: every change is refused.
 */
public final class ClusterDump implements Cluster {
  private final ClusterState state;
  private final ImmutableList<String> warnings;

  private ClusterDump(ClusterState state, Iterable<String> warnings) {
    Multiset<String> ids = HashMultiset.create(Lists.transform(state.nodes(), Node::providerId));
    this.state =
        state.withNodes(
            Lists.transform(
                state.nodes(),
                node ->
                    !node.providerId().isEmpty() && ids.count(node.providerId()) == 1
                        ? node
                        : Copies.withProviderId(node, "dump://" + node.name())));
    this.warnings = ImmutableList.copyOf(warnings);
  }

  /**
   * Starts an empty dump.
   *
   * @param settings from which those of {@link KubernetesCluster#settings} are read
   * @param clock by which grace periods and timed protections are judged
   */
  public static Builder builder(Settings settings, Clock clock) {
    return new Builder(settings, clock);
  }

  /**
   * Lists a live cluster once. It needs only the verb {@code list}, and leaves the client open. A
   * kind of a batch scheduler or of DRA that cannot be read gives a {@linkplain #warnings warning},
   * and holds the pods and nodes that it bears on.
   */
  public static ClusterDump take(KubernetesClient client, Settings settings, Clock clock)
      throws IOException {
    Builder dump = builder(settings, clock);
    ApiServer server = new ApiServer(client);
    Set<Kind<?>> listed = new HashSet<>();
    dump.list(server, dump.parser.watchedKinds(), listed);
    for (RequestSource source : dump.parser.sources().requestSources()) {
      dump.list(server, List.of(source.requestKind()), listed);
      // Most clusters have no requests, and need not grant or list what these would refer to.
      if (dump.view.hasAny(source.requestKind())) {
        dump.list(server, dump.parser.kindsOf(source), listed);
      }
    }
    dump.objectWarnings.addAll(dump.ignoredRequests());
    return new ClusterDump(dump.view.state(), dump.objectWarnings);
  }

  /** Sentences on the objects that are malformed, and on kinds that are missing or unreadable. */
  public ImmutableList<String> warnings() {
    return warnings;
  }

  @Override
  public Optional<ClusterState> observe() {
    return Optional.of(state);
  }

  @Override
  public Subscription watch(Runnable onChange) {
    return () -> {};
  }

  @Override
  public Optional<Node> readNode(String providerId) {
    return state.nodes().stream().filter(node -> node.providerId().equals(providerId)).findFirst();
  }

  @Override
  public void taint(String nodeName, Taint taint) throws IOException {
    throw refusal();
  }

  @Override
  public void untaint(String nodeName, String key) throws IOException {
    throw refusal();
  }

  @Override
  public boolean evict(Pod pod) throws IOException {
    throw refusal();
  }

  private static IOException refusal() {
    return new IOException("a dump of a cluster cannot be changed");
  }

  /** Collects objects in any order, and keeps only what planning needs. Not thread-safe. */
  public static final class Builder {
    private final ObjectParser parser;
    private final ClusterView view;
    private final Set<Kind<?>> kinds = new HashSet<>();
    private final Set<String> skipped = new TreeSet<>();
    private final Set<String> objectWarnings = new LinkedHashSet<>();

    private Builder(Settings settings, Clock clock) {
      parser = new ObjectParser(settings);
      view = new ClusterView(parser, ViewMode.REPORT, clock);
    }

    /**
     * Adds one object as a JSON or YAML parser gives it. It replaces an earlier one of its name. A
     * kind that plays no part, or a malformed spec or status, gives a warning.
     *
     * @throws IllegalArgumentException if it lacks its kind, apiVersion or name
     */
    public Builder add(Map<?, ?> object) {
      if (!(object.get("kind") instanceof String name
          && object.get("apiVersion") instanceof String apiVersion)) {
        throw new IllegalArgumentException("the object lacks its apiVersion or kind");
      }
      parser
          .kindOf(apiVersion, name)
          .ifPresentOrElse(
              kind -> add(kind, parser.toObject(kind, object)), () -> skipped.add(name));
      return this;
    }

    private <F extends ObjectInfo> void add(Kind<F> kind, HasMetadata object) {
      ParsedObject<F> entry = parser.parse(kind, object);
      kinds.add(kind);
      view.put(kind, entry);
      entry.warnings().forEach(warning -> objectWarnings.add(warning.message()));
    }

    /** Adds the objects of the kinds that are not {@code listed} yet. */
    private void list(ApiServer server, List<Kind<?>> wanted, Set<Kind<?>> listed)
        throws IOException {
      for (Kind<?> kind : wanted) {
        if (!listed.add(kind)) {
          continue;
        }
        try {
          server
              .servedVersion(kind)
              .ifPresent(version -> server.list(kind, version, object -> add(kind, object)));
        } catch (KubernetesClientException e) {
          if (kind.whileUnreadable().isEmpty()) {
            throw ApiServer.failure("list " + kind, e);
          }
          ReadFailure failure = ReadFailure.of(kind, "list", e);
          view.setUnreadable(kind, failure.cause());
          objectWarnings.add(failure.warning());
        }
      }
    }

    /** A sentence on each kind of request that is planned for here, but would not be live. */
    private List<String> ignoredRequests() {
      return parser.sources().requestSources().stream()
          .filter(source -> view.hasAny(source.requestKind()))
          .flatMap(
              source ->
                  source
                      .disabledBy()
                      .map(
                          setting ->
                              "%ss are planned for here, but a running autoscaler ignores them unless %s is true."
                                  .formatted(source.requestKind().name(), setting))
                      .stream())
          .toList();
    }

    /** Whether it has had no node, no pod and no object that can ask for room. */
    public boolean isEmpty() {
      return !kinds.contains(Kinds.NODE)
          && !kinds.contains(Kinds.POD)
          && parser.sources().requestSources().stream()
              .map(RequestSource::requestKind)
              .noneMatch(kinds::contains);
    }

    /** The objects so far, as a cluster. */
    public ClusterDump build() {
      List<String> warnings = new ArrayList<>(view.missingKinds(kinds));
      // Among them may be a mistyped kind, or one of the wrong API group.
      if (!skipped.isEmpty()) {
        warnings.add("Skipped, as they play no part: " + String.join(", ", skipped) + ".");
      }
      warnings.addAll(objectWarnings);
      warnings.addAll(ignoredRequests());
      return new ClusterDump(view.state(), warnings);
    }
  }
}
