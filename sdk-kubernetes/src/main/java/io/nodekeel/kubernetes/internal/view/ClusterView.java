package io.nodekeel.kubernetes.internal.view;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.kubernetes.internal.constraints.PodMetadata;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.ObjectInfo;
import io.nodekeel.kubernetes.internal.kind.ParsedObject;
import io.nodekeel.kubernetes.internal.objects.GroupMembership;
import io.nodekeel.kubernetes.internal.objects.Kinds;
import io.nodekeel.kubernetes.internal.objects.NodeInfo;
import io.nodekeel.kubernetes.internal.objects.PdbInfo;
import io.nodekeel.kubernetes.internal.objects.PodInfo;
import io.nodekeel.kubernetes.internal.parse.GangSources;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.source.Binding;
import io.nodekeel.kubernetes.internal.source.QueueInfo;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import io.nodekeel.kubernetes.internal.translate.NodeAttachments;
import io.nodekeel.kubernetes.internal.translate.PodTranslator;
import io.nodekeel.kubernetes.internal.translate.TranslatedPod;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The cluster as the planner sees it. A change marks what it affects as stale, and {@link #state}
 * recomputes only that: pod groups, then their pods, then nominations, then the pods' nodes.
 * Thread-safe.
 */
public final class ClusterView {

  private final ObjectParser parser;
  private final GangSources sources;
  private final Clock clock;
  private final ObjectStore store = new ObjectStore();
  private final StoredDrivers drivers = new StoredDrivers(store);
  private final NodeAttachments attachments;
  private final PodQueries queries = new PodQueries();

  /**
   * The cause for each kind that cannot be read. Its cached objects stay, and may be out of date.
   */
  private final Map<Kind<?>, String> unreadable = new HashMap<>();

  private final PodTranslator translator;

  private final PodGroupCache groups;
  private final RequestCache requests;
  private final PodCache pods;
  private final NominationCache nominations;
  private final NodeCache nodes;
  private final DirtySet<Kind<?>> staleLists = new DirtySet<>();

  /** Whether all derived state has to be rebuilt, as after an update that threw. */
  private boolean allStale;

  private List<CapacityRequest> stated = List.of();
  private Optional<CapacityRequest> promised = Optional.empty();
  private ClusterState state = ClusterState.EMPTY;

  public ClusterView(ObjectParser parser, ViewMode mode, Clock clock) {
    this.parser = parser;
    this.clock = clock;
    sources = parser.sources();
    groups = new PodGroupCache(sources, store, unreadable);
    requests = new RequestCache(sources.requestSources(), store, unreadable);
    translator =
        new PodTranslator(
            parser,
            mode,
            queries.tags,
            queries.preferenceTags,
            queries.budgets,
            groups::get,
            unreadable,
            drivers);
    attachments = new NodeAttachments(store, drivers, parser::share);
    nodes = new NodeCache(store, sources, attachments, unreadable);
    pods = new PodCache(store, sources, translator, nodes::invalidate);
    nominations = new NominationCache(store, sources, translator, attachments, mode, pods);
  }

  /** Adds, updates or removes one object, and returns whether its summary changed. */
  public synchronized <F extends ObjectInfo> boolean put(Kind<F> kind, ParsedObject<F> entry) {
    return updating(() -> takeIn(kind, entry));
  }

  private <F extends ObjectInfo> boolean takeIn(Kind<F> kind, ParsedObject<F> entry) {
    F before = store.put(kind, entry.key(), entry.info());
    F after = entry.info();
    if (Objects.equals(before, after)) {
      return false;
    }
    allStale |= drivers.areChangedBy(kind, before, after);
    pods.invalidateReadersOf(kind, entry.key());
    Stream.of(before, after)
        .filter(Objects::nonNull)
        .forEach(info -> touch(kind, entry.key(), info));
    queries.update(entry.key(), before, after);
    return true;
  }

  /** Replaces all objects of a kind. */
  public synchronized <F extends ObjectInfo> void replace(
      Kind<F> kind, Collection<ParsedObject<F>> entries) {
    Set<String> gone = new HashSet<>(store.all(kind).keySet());
    for (ParsedObject<F> entry : entries) {
      gone.remove(entry.key());
      put(kind, entry);
    }
    gone.forEach(key -> put(kind, ParsedObject.gone(key)));
  }

  /** Holds the pods and nodes that depend on a kind. {@code cause} says why it cannot be read. */
  public synchronized void setUnreadable(Kind<?> kind, String cause) {
    allStale |= !cause.equals(unreadable.put(kind, cause));
  }

  public synchronized void setReadable(Kind<?> kind) {
    allStale |= unreadable.remove(kind) != null;
  }

  /** The same object as last time, unless the planner could tell a difference. */
  public synchronized ClusterState state() {
    Instant now = clock.instant();
    return updating(() -> refresh(now));
  }

  private ClusterState refresh(Instant now) {
    startOverIfAllStale();
    groups.refresh(pods::invalidateAll);
    requests.resolve(now, (before, after) -> queries.update("", before, after));
    refreshPods(now);
    requests.translate(translator).ifPresent(all -> setRequests(promised, all));
    nominations.refresh(nodes::isStale, now);
    refreshNodes();
    for (Kind<?> kind : staleLists.take()) {
      if (queueKinds().anyMatch(kind::equals)) {
        state = state.withQueues(queueTree());
      } else if (kind == Kinds.BUDGET) {
        state =
            state.withDisruptionBudgets(
                Maps.transformValues(sorted(Kinds.BUDGET), PdbInfo::allowed));
      } else if (kind == Kinds.DAEMON_SET
          || kind == Kinds.NAMESPACE
          || kind == Kinds.CLAIM_TEMPLATE) {
        refreshDaemons();
      }
    }
    return state;
  }

  /** Translates a node, pods and bindings that were read apart from this view, and keeps none. */
  public Node translate(NodeInfo node, Collection<PodInfo> itsPods, Collection<Binding> bindings) {
    return translate(node, itsPods, bindings, Map.of());
  }

  /**
   * The same, when some kinds could not be read.
   *
   * @param itsPods if bind requests were missed, also all pods that their scheduler has yet to bind
   * @param missed the cause for each such kind
   */
  public synchronized Node translate(
      NodeInfo node,
      Collection<PodInfo> itsPods,
      Collection<Binding> bindings,
      Map<Kind<?>, String> missed) {
    updating(
        () -> {
          startOverIfAllStale();
          groups.refresh(pods::invalidateAll);
          return groups;
        });
    return nodes.translate(
        node, nominations.occupantsOf(node, itsPods, bindings, clock.instant()), itsPods, missed);
  }

  public synchronized <F extends ObjectInfo> Optional<F> find(Kind<F> kind, String key) {
    return store.find(kind, key);
  }

  public synchronized <F extends ObjectInfo> List<F> byIndex(Kind<F> kind, String indexKey) {
    return store.byIndex(kind, indexKey);
  }

  /**
   * The changes that would bring the statuses of requests up to date. An answer counts only if the
   * request is still the one that was planned for, so a namesake never gets its predecessor's.
   */
  public synchronized List<StatusUpdate> statusUpdates(
      List<CapacityRequest> planned, Map<String, Reason> answers) {
    Set<String> current =
        Sets.intersection(Set.copyOf(planned), Set.copyOf(state().capacityRequests())).stream()
            .map(CapacityRequest::id)
            .collect(toImmutableSet());
    Function<String, Optional<Reason>> answerTo =
        id -> current.contains(id) ? Optional.ofNullable(answers.get(id)) : Optional.empty();
    return sources.requestSources().stream()
        .filter(source -> !unreadable.containsKey(source.requestKind()))
        .flatMap(source -> source.statusUpdates(store, answerTo, clock.instant()).stream())
        .toList();
  }

  /** Whether it has an object of this kind that plays a part. */
  public synchronized boolean hasAny(Kind<?> kind) {
    return !store.all(kind).isEmpty();
  }

  /** The queues of all sources. */
  public synchronized List<QueueInfo> queues() {
    List<QueueInfo> queues = new ArrayList<>();
    queueKinds().forEach(kind -> queues.addAll(sorted(kind).values()));
    return queues;
  }

  /** Whether the pod names a group object that the view does not have. */
  public synchronized boolean lacksGroupOf(PodInfo pod) {
    GroupMembership member = pod.membership();
    return member != null
        && !member.group().isEmpty()
        && sources
            .named(member.source())
            .groupKind()
            .filter(kind -> store.find(kind, member.group()).isEmpty())
            .isPresent();
  }

  /** For a view of a dump: a sentence on each kind that seems to have been left out. */
  public synchronized List<String> missingKinds(Set<Kind<?>> kindsSeen) {
    return MissingKinds.in(store, kindsSeen, sources.all());
  }

  /** The UID behind a pod that this view gave out. */
  public Optional<String> uidOf(Pod pod) {
    return nodes.uidOf(pod);
  }

  /** An update that throws may have lost track of what is stale. */
  private <T> T updating(Supplier<T> update) {
    boolean finished = false;
    try {
      T result = update.get();
      finished = true;
      return result;
    } finally {
      allStale |= !finished;
    }
  }

  /** Drops all derived state, except how long each nomination has lasted. */
  private void startOverIfAllStale() {
    if (!allStale) {
      return;
    }
    pods.clear();
    nodes.clear();
    groups.clear();
    requests.clear();
    setRequests(Optional.empty(), List.of());
    queries.clear();
    store.reindex();
    state = ClusterState.EMPTY;
    nominations.invalidateAll();
    for (Kind<?> kind : parser.kinds()) {
      store
          .all(kind)
          .forEach(
              (key, info) -> {
                touch(kind, key, info);
                queries.update(key, null, info);
              });
    }
    allStale = false;
  }

  /** Marks as stale whatever is derived from an object that was added or removed. */
  private void touch(Kind<?> kind, String key, ObjectInfo info) {
    List<String> indexKeys = info.indexKeys();
    indexKeys.forEach(indexKey -> pods.invalidateReadersOf(kind, indexKey));
    requests.invalidate(kind, key, indexKeys);
    staleLists.items.add(kind);
    if (info instanceof Binding binding) {
      store.find(Kinds.POD, binding.podId()).ifPresent(this::touchPod);
      return;
    }
    groups.invalidate(kind, key);
    if (info instanceof PodInfo pod) {
      touchPod(pod);
    } else if (info instanceof NodeInfo) {
      nodes.invalidate(key);
    } else {
      attachments.nodesOf(key, info).forEach(nodes::invalidate);
    }
  }

  private void touchPod(PodInfo pod) {
    pods.invalidate(pod.id());
    if (pod.isNominated()) {
      nominations.invalidate(pod.nominatedNode());
    }
    groups.invalidate(pod);
  }

  private Stream<Kind<? extends QueueInfo>> queueKinds() {
    return sources.all().stream().flatMap(source -> source.queueKind().stream());
  }

  private Collection<Queue> queueTree() {
    List<QueueInfo> queues = queues();
    Map<String, Queue> tree = new LinkedHashMap<>();
    queues.stream().map(QueueInfo::toQueue).forEach(queue -> tree.put(queue.name(), queue));
    queues.stream()
        .flatMap(queue -> queue.impliedParent().stream())
        .forEach(parent -> tree.putIfAbsent(parent.name(), parent));
    return tree.values();
  }

  private void refreshPods(Instant now) {
    queries.takeChanged().ifPresent(this::retag);
    for (String id : pods.takeStale(now)) {
      nominations
          .nominee(id)
          .ifPresentOrElse(
              nominee -> nominations.invalidate(nominee.nominatedNode()),
              () -> pods.refresh(id, /* nominationHolds= */ false, now));
    }
  }

  private void retag(Predicate<PodMetadata> concerned) {
    store.all(Kinds.POD).values().stream()
        .filter(concerned)
        .forEach(pod -> pods.invalidate(pod.id()));
    if (store.all(Kinds.DAEMON_SET).values().stream().anyMatch(concerned)) {
      staleLists.items.add(Kinds.DAEMON_SET);
    }
    requests.retag(concerned::test);
  }

  private void refreshNodes() {
    if (staleLists.items.contains(Kinds.POD)) {
      nodes.refreshPossibleBindings();
    }
    boolean changed = false;
    for (String name : nodes.takeStale()) {
      Collection<TranslatedPod> itsPods = pods.podsOn(name);
      if (name.isEmpty()) {
        state = state.withPendingPods(itsPods.stream().map(TranslatedPod::pod).toList());
      } else if (name.equals(TranslatedPod.UNDECIDED)) {
        setRequests(PromisedRoom.requestFor(itsPods), stated);
      } else {
        changed |= nodes.refresh(name, itsPods);
      }
    }
    if (changed) {
      state = state.withNodes(nodes.all());
    }
  }

  private void setRequests(Optional<CapacityRequest> promised, List<CapacityRequest> stated) {
    if (promised.equals(this.promised) && stated.equals(this.stated)) {
      return;
    }
    this.promised = promised;
    this.stated = stated;
    state = state.withCapacityRequests(Stream.concat(promised.stream(), stated.stream()).toList());
  }

  private void refreshDaemons() {
    List<PodShape> daemons =
        sorted(Kinds.DAEMON_SET).values().stream()
            .map(daemon -> translator.daemon(daemon, store))
            .toList();
    if (!daemons.equals(state.daemons())) {
      state = state.withDaemons(daemons);
    }
  }

  private <F extends ObjectInfo> SortedMap<String, F> sorted(Kind<F> kind) {
    return new TreeMap<>(store.all(kind));
  }
}
