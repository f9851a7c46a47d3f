package io.nodekeel.kubernetes.internal.view;

import com.google.common.collect.MapMaker;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.parse.GangSources;
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.translate.NodeAttachments;
import io.nodekeel.kubernetes.internal.translate.NodeTranslator;
import io.nodekeel.kubernetes.internal.translate.TranslatedPod;
import io.nodekeel.kubernetes.internal.translate.UnreadableKindRules;
import io.nodekeel.kubernetes.internal.translate.UnreadableKindRules.PossibleBinding;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The translation of each node, with its pods. Not thread-safe, except for {@link #uidOf}. */
final class NodeCache {
  private final ObjectStore store;
  private final GangSources sources;
  private final NodeAttachments attachments;
  private final Map<Kind<?>, String> unreadable;
  private final SortedMap<String, Node> nodes = new TreeMap<>();
  private final DirtySet<String> stale = new DirtySet<>();

  /** By identity, since a pod's successor may have its id. */
  private final Map<Pod, String> uids = new MapMaker().weakKeys().makeMap();

  private Set<PossibleBinding> possibleBindings = Set.of();

  NodeCache(
      ObjectStore store,
      GangSources sources,
      NodeAttachments attachments,
      Map<Kind<?>, String> unreadable) {
    this.store = store;
    this.sources = sources;
    this.attachments = attachments;
    this.unreadable = unreadable;
  }

  void invalidate(String name) {
    stale.items.add(name);
  }

  boolean isStale(String name) {
    return stale.items.contains(name);
  }

  Set<String> takeStale() {
    return stale.take();
  }

  /** Translates a node again, or drops it if it has gone. Returns false if it was never there. */
  boolean refresh(String name, Collection<TranslatedPod> itsPods) {
    NodeInfo info = store.find(Kinds.NODE, name).orElse(null);
    if (info == null) {
      return nodes.remove(name) != null;
    }
    nodes.put(
        name, translate(info, itsPods, new UnreadableKindRules(unreadable, possibleBindings)));
    return true;
  }

  /** Translates a node that was read apart from the store, and does not keep it. */
  Node translate(
      NodeInfo node,
      Collection<TranslatedPod> occupants,
      Collection<PodInfo> podsRead,
      Map<Kind<?>, String> missed) {
    Map<Kind<?>, String> causes = new HashMap<>(unreadable);
    causes.putAll(missed);
    return translate(
        node,
        occupants,
        new UnreadableKindRules(causes, possibleBindings(causes, source -> podsRead)));
  }

  private Node translate(
      NodeInfo node, Collection<TranslatedPod> occupants, UnreadableKindRules rules) {
    return rules.applyTo(NodeTranslator.translate(node, occupants, attachments, uids::put), node);
  }

  /** In the order of their names. */
  Collection<Node> all() {
    return nodes.values();
  }

  Optional<String> uidOf(Pod pod) {
    return Optional.ofNullable(uids.get(pod));
  }

  void clear() {
    nodes.clear();
  }

  /**
   * While a scheduler's bind requests cannot be read, each of its pending pods protects many nodes.
   */
  void refreshPossibleBindings() {
    Set<PossibleBinding> before = possibleBindings;
    possibleBindings =
        possibleBindings(unreadable, source -> store.byIndex(Kinds.POD, PodInfo.awaiting(source)));
    for (PossibleBinding changed : Sets.symmetricDifference(before, possibleBindings)) {
      nodes.values().stream()
          .filter(node -> UnreadableKindRules.couldTake(node.shape(), changed.pod()))
          .forEach(node -> invalidate(node.name()));
    }
  }

  /** {@code candidates} gives, for the name of a source, at least its pods that await a node. */
  private Set<PossibleBinding> possibleBindings(
      Map<Kind<?>, String> causes, Function<String, Collection<PodInfo>> candidates) {
    Set<PossibleBinding> found = new LinkedHashSet<>();
    for (GangSource source : sources.all()) {
      String cause = source.bindingApi().map(api -> causes.get(api.kind())).orElse(null);
      if (cause != null) {
        candidates.apply(source.name()).stream()
            .filter(pod -> pod.indexKeys().contains(PodInfo.awaiting(source.name())))
            .forEach(
                pod ->
                    found.add(
                        new PossibleBinding(source.name(), cause, pod.constraints().shape())));
      }
    }
    return found;
  }
}
