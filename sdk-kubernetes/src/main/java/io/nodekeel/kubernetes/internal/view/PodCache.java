package io.nodekeel.kubernetes.internal.view;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.parse.GangSources;
import io.nodekeel.kubernetes.internal.translate.PodTranslator;
import io.nodekeel.kubernetes.internal.translate.TranslatedPod;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The translation of each pod, by the node on which it holds room. Not thread-safe. */
final class PodCache {
  private final ObjectStore store;
  private final GangSources sources;
  private final PodTranslator translator;
  private final Consumer<String> changedNodes;
  private final DependencyTracker dependencies;
  private final Map<String, TranslatedPod> pods = new HashMap<>();
  private final Map<String, SortedMap<String, TranslatedPod>> podsByNode = new HashMap<>();
  private final Map<String, Instant> expiries = new HashMap<>();
  private final DirtySet<String> stale = new DirtySet<>();

  /** {@code changedNodes} hears of each node whose pods change. */
  PodCache(
      ObjectStore store,
      GangSources sources,
      PodTranslator translator,
      Consumer<String> changedNodes) {
    this.store = store;
    this.sources = sources;
    this.translator = translator;
    this.changedNodes = changedNodes;
    dependencies = new DependencyTracker(store);
  }

  void invalidate(String id) {
    stale.items.add(id);
  }

  void invalidateAll(Collection<String> ids) {
    stale.items.addAll(ids);
  }

  /** Invalidates the pods whose translation looked this up. */
  void invalidateReadersOf(Kind<?> kind, String keyOrIndexKey) {
    invalidateAll(dependencies.readersOf(kind, keyOrIndexKey));
  }

  /** The pods that have been invalidated since the last call, or that time has changed. */
  Set<String> takeStale(Instant now) {
    invalidateAll(Maps.filterValues(expiries, expiry -> !now.isBefore(expiry)).keySet());
    return stale.take();
  }

  void clear() {
    Stream.of(pods, podsByNode, expiries).forEach(Map::clear);
  }

  void refresh(String id, boolean nominationHolds, Instant now) {
    Lister lister = dependencies.trackAnew(id);
    TranslatedPod after =
        store
            .find(Kinds.POD, id)
            .flatMap(
                pod ->
                    translator.translate(
                        pod, sources.bindingOf(pod, store), nominationHolds, lister, now))
            .orElse(null);
    TranslatedPod before = pods.get(id);
    if (before != null && after != null && before.isLike(after)) {
      return;
    }
    if (before != null) {
      removePod(before);
    }
    if (after != null) {
      addPod(after);
    }
  }

  Collection<TranslatedPod> podsOn(String node) {
    return podsByNode.getOrDefault(node, ImmutableSortedMap.of()).values();
  }

  private void addPod(TranslatedPod pod) {
    String id = pod.pod().id();
    pods.put(id, pod);
    podsByNode.computeIfAbsent(pod.node(), unused -> new TreeMap<>()).put(id, pod);
    changedNodes.accept(pod.node());
    if (pod.until() != null) {
      expiries.put(id, pod.until());
    }
  }

  private void removePod(TranslatedPod pod) {
    String id = pod.pod().id();
    pods.remove(id);
    expiries.remove(id);
    changedNodes.accept(pod.node());
    SortedMap<String, TranslatedPod> others = requireNonNull(podsByNode.get(pod.node()));
    others.remove(id);
    if (others.isEmpty()) {
      podsByNode.remove(pod.node());
    }
  }
}
