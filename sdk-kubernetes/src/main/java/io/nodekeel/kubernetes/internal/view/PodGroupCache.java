package io.nodekeel.kubernetes.internal.view;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.parse.GangSources;
import io.nodekeel.kubernetes.internal.source.PodGroupState;
import io.nodekeel.kubernetes.internal.translate.CheckedLister;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The resolved state of each pod group that has members, whatever its source. Not thread-safe.
 *
 * <p>There can be a group for each pod, so what a group depends on is tracked by kind and not by
 * object: a change to a queue, say, invalidates all groups of the sources that have read queues.
 */
final class PodGroupCache {
  private record Key(String source, String group) {
    static Key of(GroupMembership member) {
      return new Key(member.source(), member.group());
    }

    String indexKey() {
      return PodInfo.inGroup(source, group);
    }
  }

  private final GangSources sources;
  private final ObjectStore store;
  private final Map<Kind<?>, String> unreadable;
  private final Map<Key, PodGroupState> states = new HashMap<>();
  private final SetMultimap<Kind<?>, String> sourcesByKindRead = HashMultimap.create();
  private final DirtySet<Key> dirty = new DirtySet<>();
  private final DirtySet<String> dirtySources = new DirtySet<>();

  PodGroupCache(GangSources sources, ObjectStore store, Map<Kind<?>, String> unreadable) {
    this.sources = sources;
    this.store = store;
    this.unreadable = unreadable;
  }

  /** The group of a pod, which may have been read from the API server and not be in the store. */
  PodGroupState get(PodInfo pod) {
    Key key = Key.of(requireNonNull(pod.membership()));
    if (!store.keysByIndex(Kinds.POD, key.indexKey()).contains(pod.id())) {
      return resolve(key, Stream.concat(membersOf(key).stream(), Stream.of(pod)).toList());
    }
    PodGroupState cached = states.get(key);
    return cached != null ? cached : resolve(key, membersOf(key));
  }

  /** To be called when a pod or its binding has changed. */
  void invalidate(PodInfo pod) {
    GroupMembership member = pod.membership();
    if (member != null && !member.group().isEmpty()) {
      dirty.items.add(Key.of(member));
    }
  }

  /** To be called when any object but a binding has changed. */
  void invalidate(Kind<?> kind, String key) {
    for (String source : sourcesByKindRead.get(kind)) {
      if (sources.named(source).groupKind().filter(kind::equals).isPresent()) {
        dirty.items.add(new Key(source, key));
      } else {
        dirtySources.items.add(source);
      }
    }
  }

  /** Resolves the invalidated groups again, and passes on the pod IDs of each that has changed. */
  void refresh(Consumer<Set<String>> changedPods) {
    for (String source : dirtySources.take()) {
      states.keySet().stream().filter(key -> key.source.equals(source)).forEach(dirty.items::add);
    }
    for (Key key : dirty.take()) {
      List<PodInfo> members = membersOf(key);
      PodGroupState state = members.isEmpty() ? null : resolve(key, members);
      if (!Objects.equals(state, states.get(key))) {
        states.compute(key, (unused, earlier) -> state);
        changedPods.accept(store.keysByIndex(Kinds.POD, key.indexKey()));
      }
    }
  }

  void clear() {
    states.clear();
  }

  private List<PodInfo> membersOf(Key key) {
    return store.byIndex(Kinds.POD, key.indexKey());
  }

  private PodGroupState resolve(Key key, List<PodInfo> members) {
    Lister recording =
        new RecordingLister(store, (kind, unused) -> sourcesByKindRead.put(kind, key.source));
    CheckedLister lister = new CheckedLister(recording, unreadable);
    PodGroupState state = sources.named(key.source).resolve(key.group, members, lister);
    return lister.hold().map(state::heldBecause).orElse(state);
  }
}
