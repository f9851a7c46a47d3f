package io.nodekeel.kubernetes.internal.view;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.MapMaker;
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
import io.nodekeel.kubernetes.internal.constraints.PodQuery;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.kind.Lister;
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
import io.nodekeel.kubernetes.internal.source.GangSource;
import io.nodekeel.kubernetes.internal.source.QueueInfo;
import io.nodekeel.kubernetes.internal.source.StatusUpdate;
import io.nodekeel.kubernetes.internal.translate.NodeAttachments;
import io.nodekeel.kubernetes.internal.translate.NodeTranslator;
import io.nodekeel.kubernetes.internal.translate.Nominations;
import io.nodekeel.kubernetes.internal.translate.PodTranslator;
import io.nodekeel.kubernetes.internal.translate.QueryIndex;
import io.nodekeel.kubernetes.internal.translate.TranslatedPod;
import io.nodekeel.kubernetes.internal.translate.UnreadableKindRules;
import io.nodekeel.kubernetes.internal.translate.UnreadableKindRules.PossibleBinding;
import io.nodekeel.kubernetes.internal.translate.ViewMode;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as the planner sees it. A change marks what it affects as stale, and {@link #state}
 * recomputes only that: pod groups, then their pods, then nominations, then the pods' nodes.
 * Thread-safe.
 */
public final class ClusterView {

  private final ObjectParser parser;
  private final GangSources sources;
  private final ViewMode mode;
  private final Clock clock;
  private final ObjectStore store = new ObjectStore();
  private final DependencyTracker dependencies = new DependencyTracker(store);
  private final StoredDrivers drivers = new StoredDrivers(store);
  private final NodeAttachments attachments;
  private final QueryIndex tags = new QueryIndex();
  private final QueryIndex preferenceTags = new QueryIndex();
  private final QueryIndex budgets = new QueryIndex();

  /**
   * The cause for each kind that cannot be read. Its cached objects stay, and may be out of date.
   */
  private final Map<Kind<?>, String> unreadable = new HashMap<>();

  private final PodTranslator translator;

  private final PodGroupCache groups;
  private final RequestCache requests;
  private final Map<String, TranslatedPod> pods = new HashMap<>();
  private final Map<String, SortedMap<String, TranslatedPod>> podsByNode = new HashMap<>();
  private final SortedMap<String, Node> nodes = new TreeMap<>();
  private final Map<String, Instant> expiries = new HashMap<>();
  private final Map<String, Nominations> nominationsByNode = new HashMap<>();

  /** By identity, since a pod's successor may have its id. */
  private final Map<Pod, String> uids = new MapMaker().weakKeys().makeMap();

  private final DirtySet<Kind<?>> staleLists = new DirtySet<>();

  private final DirtySet<String> stalePods = new DirtySet<>();
  private final DirtySet<String> staleNominations = new DirtySet<>();
  private final DirtySet<String> staleNodes = new DirtySet<>();
  private QueryIndex changedQueries = new QueryIndex();

  private Set<PossibleBinding> possibleBindings = Set.of();

  /** Whether all derived state has to be rebuilt, as after an update that threw. */
  private boolean allStale;

  private List<CapacityRequest> stated = List.of();
  private Optional<CapacityRequest> promised = Optional.empty();
  private ClusterState state = ClusterState.EMPTY;

  public ClusterView(ObjectParser parser, ViewMode mode, Clock clock) {
    this.parser = parser;
    this.mode = mode;
    this.clock = clock;
    sources = parser.sources();
    groups = new PodGroupCache(sources, store, unreadable);
    requests = new RequestCache(sources.requestSources(), store, unreadable);
    translator =
        new PodTranslator(
            parser, mode, tags, preferenceTags, budgets, groups::get, unreadable, drivers);
    attachments = new NodeAttachments(store, drivers, parser::share);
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
    stalePods.items.addAll(dependencies.readersOf(kind, entry.key()));
    Stream.of(before, after)
        .filter(Objects::nonNull)
        .forEach(info -> touch(kind, entry.key(), info));
    reindex(entry.key(), before, after);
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
    groups.refresh(stalePods.items::addAll);
    requests.resolve(now, (before, after) -> reindex("", before, after));
    refreshPods(now);
    requests.translate(translator).ifPresent(all -> setRequests(promised, all));
    refreshNominations(now);
    refreshPossibleBindings();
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
          groups.refresh(stalePods.items::addAll);
          return groups;
        });
    Lister lister =
        new Lister() {
          @Override
          @SuppressWarnings("unchecked") // The kind is that of nodes.
          public <F extends ObjectInfo> Optional<F> find(Kind<F> kind, String key) {
            return kind == Kinds.NODE && key.equals(node.name())
                ? Optional.of((F) node)
                : store.find(kind, key);
          }

          @Override
          public <F extends ObjectInfo> List<F> byIndex(Kind<F> kind, String indexKey) {
            return store.byIndex(kind, indexKey);
          }
        };
    Instant now = clock.instant();
    List<TranslatedPod> translated = new ArrayList<>();
    List<PodInfo> nominees = new ArrayList<>();
    for (PodInfo pod : itsPods) {
      Optional<Binding> binding = bindings.stream().filter(each -> each.isFor(pod)).findFirst();
      if (binding.isEmpty() && pod.isNominated() && pod.nominatedNode().equals(node.name())) {
        nominees.add(pod);
      } else {
        translator
            .translate(pod, binding, /* nominationHolds= */ false, lister, now)
            .filter(each -> each.node().equals(node.name()))
            .ifPresent(translated::add);
      }
    }
    Nominations nominations = judge(node, translated, nominees, lister, now);
    for (PodInfo pod : nominees) {
      if (nominations.isCredible(pod.id())) {
        translated.add(asNominated(pod, lister, now));
      }
    }
    Map<Kind<?>, String> causes = new HashMap<>(unreadable);
    causes.putAll(missed);
    return new UnreadableKindRules(causes, possibleBindings(causes, source -> itsPods))
        .applyTo(NodeTranslator.translate(node, translated, attachments, uids::put), node);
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
    return Optional.ofNullable(uids.get(pod));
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
    Stream.of(pods, podsByNode, nodes, expiries).forEach(Map::clear);
    groups.clear();
    requests.clear();
    setRequests(Optional.empty(), List.of());
    tags.clear();
    preferenceTags.clear();
    budgets.clear();
    store.reindex();
    state = ClusterState.EMPTY;
    staleNominations.items.addAll(nominationsByNode.keySet());
    for (Kind<?> kind : parser.kinds()) {
      store
          .all(kind)
          .forEach(
              (key, info) -> {
                touch(kind, key, info);
                reindex(key, null, info);
              });
    }
    allStale = false;
  }

  /** Marks as stale whatever is derived from an object that was added or removed. */
  private void touch(Kind<?> kind, String key, ObjectInfo info) {
    List<String> indexKeys = info.indexKeys();
    indexKeys.forEach(indexKey -> stalePods.items.addAll(dependencies.readersOf(kind, indexKey)));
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
      staleNodes.items.add(key);
    } else {
      attachments.nodesOf(key, info).forEach(staleNodes.items::add);
    }
  }

  private void touchPod(PodInfo pod) {
    stalePods.items.add(pod.id());
    if (pod.isNominated()) {
      staleNominations.items.add(pod.nominatedNode());
    }
    groups.invalidate(pod);
  }

  /** Adds before it removes, so that a query which stays in use disturbs no pod. */
  private void reindex(String key, @Nullable ObjectInfo before, @Nullable ObjectInfo after) {
    List<PodQuery> changed = new ArrayList<>();
    if (after instanceof PdbInfo budget && budgets.add(key, budget.covers())) {
      changed.add(budget.covers());
    } else if (after instanceof PodMetadata pod) {
      pod.queries().stream().filter(query -> tags.add(query.tag(), query)).forEach(changed::add);
    }
    if (after instanceof PodInfo pod) {
      pod.preferences().queries().stream()
          .filter(query -> preferenceTags.add(query.tag(), query))
          .forEach(changed::add);
    }
    if (before instanceof PodInfo pod) {
      pod.preferences().queries().stream()
          .filter(query -> preferenceTags.remove(query.tag(), query))
          .forEach(changed::add);
    }
    if (before instanceof PdbInfo budget && budgets.remove(key, budget.covers())) {
      changed.add(budget.covers());
    } else if (before instanceof PodMetadata pod) {
      pod.queries().stream().filter(query -> tags.remove(query.tag(), query)).forEach(changed::add);
    }
    changed.forEach(query -> changedQueries.add(query.tag(), query));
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
    if (!changedQueries.isEmpty()) {
      store.all(Kinds.POD).values().stream()
          .filter(changedQueries::mayMatch)
          .forEach(pod -> stalePods.items.add(pod.id()));
      if (store.all(Kinds.DAEMON_SET).values().stream().anyMatch(changedQueries::mayMatch)) {
        staleLists.items.add(Kinds.DAEMON_SET);
      }
      requests.retag(changedQueries::mayMatch);
      changedQueries = new QueryIndex();
    }
    stalePods.items.addAll(Maps.filterValues(expiries, expiry -> !now.isBefore(expiry)).keySet());
    for (String id : stalePods.take()) {
      Optional<PodInfo> nominee = nominee(id);
      if (nominee.isPresent()) {
        staleNominations.items.add(nominee.get().nominatedNode());
      } else {
        refreshPod(id, /* nominationHolds= */ false, now);
      }
    }
  }

  /** A nomination depends on all else that is on its node, so it comes after the other pods. */
  private void refreshNominations(Instant now) {
    nominationsByNode.forEach(
        (name, nominations) -> {
          if (staleNodes.items.contains(name) || nominations.isOutdated(now)) {
            staleNominations.items.add(name);
          }
        });
    for (String name : staleNominations.take()) {
      List<PodInfo> nominees =
          store.keysByIndex(Kinds.POD, PodInfo.nominatedFor(name)).stream()
              .flatMap(id -> nominee(id).stream())
              .toList();
      if (nominees.isEmpty()) {
        nominationsByNode.remove(name);
        continue;
      }
      List<TranslatedPod> occupants =
          podsOn(name).stream().filter(each -> nominee(each.pod().id()).isEmpty()).toList();
      Nominations nominations =
          store
              .find(Kinds.NODE, name)
              .map(node -> judge(node, occupants, nominees, store, now))
              .orElse(Nominations.NONE);
      nominationsByNode.put(name, nominations);
      nominees.forEach(pod -> refreshPod(pod.id(), nominations.isCredible(pod.id()), now));
    }
  }

  /** A bind request overrides a nomination. */
  private Optional<PodInfo> nominee(String id) {
    return store
        .find(Kinds.POD, id)
        .filter(pod -> pod.isNominated() && sources.bindingOf(pod, store).isEmpty());
  }

  private Nominations judge(
      NodeInfo node,
      List<TranslatedPod> occupants,
      List<PodInfo> nominees,
      Lister lister,
      Instant now) {
    return nominationsByNode
        .getOrDefault(node.name(), Nominations.NONE)
        .next(
            attachments.shapeOf(node, occupants),
            occupants,
            nominees.stream()
                .map(pod -> new Nominations.Nominee(pod, asNominated(pod, lister, now).pod()))
                .toList(),
            mode,
            now);
  }

  private TranslatedPod asNominated(PodInfo pod, Lister lister, Instant now) {
    return translator
        .translate(pod, Optional.empty(), /* nominationHolds= */ true, lister, now)
        .orElseThrow();
  }

  private void refreshPod(String id, boolean nominationHolds, Instant now) {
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

  private Collection<TranslatedPod> podsOn(String node) {
    return podsByNode.getOrDefault(node, ImmutableSortedMap.of()).values();
  }

  private void addPod(TranslatedPod pod) {
    String id = pod.pod().id();
    pods.put(id, pod);
    podsByNode.computeIfAbsent(pod.node(), unused -> new TreeMap<>()).put(id, pod);
    staleNodes.items.add(pod.node());
    if (pod.until() != null) {
      expiries.put(id, pod.until());
    }
  }

  private void removePod(TranslatedPod pod) {
    String id = pod.pod().id();
    pods.remove(id);
    expiries.remove(id);
    staleNodes.items.add(pod.node());
    SortedMap<String, TranslatedPod> others = requireNonNull(podsByNode.get(pod.node()));
    others.remove(id);
    if (others.isEmpty()) {
      podsByNode.remove(pod.node());
    }
  }

  /**
   * While a scheduler's bind requests cannot be read, each of its pending pods protects many nodes.
   */
  private void refreshPossibleBindings() {
    if (!staleLists.items.contains(Kinds.POD)) {
      return;
    }
    Set<PossibleBinding> before = possibleBindings;
    possibleBindings =
        possibleBindings(unreadable, source -> store.byIndex(Kinds.POD, PodInfo.awaiting(source)));
    for (PossibleBinding changed : Sets.symmetricDifference(before, possibleBindings)) {
      nodes.values().stream()
          .filter(node -> UnreadableKindRules.couldTake(node.shape(), changed.pod()))
          .forEach(node -> staleNodes.items.add(node.name()));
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

  private void refreshNodes() {
    UnreadableKindRules rules = new UnreadableKindRules(unreadable, possibleBindings);
    boolean changed = false;
    for (String name : staleNodes.take()) {
      Collection<TranslatedPod> itsPods = podsOn(name);
      Optional<NodeInfo> info = store.find(Kinds.NODE, name);
      if (name.isEmpty()) {
        state = state.withPendingPods(itsPods.stream().map(TranslatedPod::pod).toList());
      } else if (name.equals(TranslatedPod.UNDECIDED)) {
        setRequests(PromisedRoom.requestFor(itsPods), stated);
      } else if (info.isPresent()) {
        Node node = NodeTranslator.translate(info.get(), itsPods, attachments, uids::put);
        nodes.put(name, rules.applyTo(node, info.get()));
        changed = true;
      } else {
        changed |= nodes.remove(name) != null;
      }
    }
    if (changed) {
      state = state.withNodes(nodes.values());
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
