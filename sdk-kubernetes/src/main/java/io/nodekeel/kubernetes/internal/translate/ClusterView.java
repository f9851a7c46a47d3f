package io.nodekeel.kubernetes.internal.translate;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Node;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.kubernetes.internal.facts.BudgetFacts;
import io.nodekeel.kubernetes.internal.facts.Dra;
import io.nodekeel.kubernetes.internal.facts.Entry;
import io.nodekeel.kubernetes.internal.facts.FactReader;
import io.nodekeel.kubernetes.internal.facts.Facts;
import io.nodekeel.kubernetes.internal.facts.Kai;
import io.nodekeel.kubernetes.internal.facts.Kind;
import io.nodekeel.kubernetes.internal.facts.Lookup;
import io.nodekeel.kubernetes.internal.facts.NodeFacts;
import io.nodekeel.kubernetes.internal.facts.PodFacts;
import io.nodekeel.kubernetes.internal.facts.PodQuery;
import io.nodekeel.kubernetes.internal.kai.Job;
import io.nodekeel.kubernetes.internal.kai.Jobs;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as the planner sees it. Changes mark what they touch as stale, and {@link #state}
 * redoes that and no more: jobs, then their pods, then nominations, then the pods' nodes.
 * Thread-safe.
 */
public final class ClusterView {
  private static final ImmutableSet<Kind<?>> READ_BY_ALL_JOBS =
      ImmutableSet.of(Kind.QUEUE, Kind.TOPOLOGY, Kind.PRIORITY_CLASS);

  private final FactReader reader;
  private final Audience audience;
  private final Clock clock;
  private final FactStore store = new FactStore();
  private final Dependencies dependencies = new Dependencies(store);
  private final QueryIndex tags = new QueryIndex();
  private final QueryIndex budgets = new QueryIndex();

  /** The cause for each kind that cannot be read. Its last facts stay, and may be out of date. */
  private final Map<Kind<?>, String> unreadable = new HashMap<>();

  private final PodTranslator translator;

  private final Map<String, Job> jobs = new HashMap<>();
  private final Map<String, Translated> pods = new HashMap<>();
  private final Map<String, SortedMap<String, Translated>> podsByNode = new HashMap<>();
  private final SortedMap<String, Node> nodes = new TreeMap<>();
  private final Map<String, Instant> expiries = new HashMap<>();
  private final Map<String, Nominations> nominationsByNode = new HashMap<>();

  /** By identity, since a pod's successor may have its id. */
  private final Map<Pod, String> uids = new MapMaker().weakKeys().makeMap();

  private final Stale<Kind<?>> staleLists = new Stale<>();
  private final Stale<String> staleJobs = new Stale<>();
  private final Stale<String> stalePods = new Stale<>();
  private final Stale<String> staleNominations = new Stale<>();
  private final Stale<String> staleNodes = new Stale<>();
  private QueryIndex changedQueries = new QueryIndex();
  private boolean allJobsStale;
  private Set<PodShape> awaitingKai = Set.of();

  /** Whether what is made from the facts has to be made anew, as after an update that threw. */
  private boolean allStale;

  private ClusterState state = ClusterState.EMPTY;

  /** What has to be redone. It gives up its table each time, which the first load makes huge. */
  private static final class Stale<T> {
    Set<T> items = new HashSet<>();

    Set<T> take() {
      Set<T> taken = items;
      items = new HashSet<>();
      return taken;
    }
  }

  public ClusterView(FactReader reader, Audience audience, Clock clock) {
    this.reader = reader;
    this.audience = audience;
    this.clock = clock;
    translator = new PodTranslator(reader, audience, tags, budgets, this::job, unreadable);
  }

  /** Takes in one object, and returns whether its facts are new. */
  public synchronized <F extends Facts> boolean put(Kind<F> kind, Entry<F> entry) {
    return updating(() -> takeIn(kind, entry));
  }

  private <F extends Facts> boolean takeIn(Kind<F> kind, Entry<F> entry) {
    F before = store.put(kind, entry.key(), entry.facts());
    F after = entry.facts();
    if (Objects.equals(before, after)) {
      return false;
    }
    stalePods.items.addAll(dependencies.readersOf(kind, entry.key()));
    Stream.of(before, after)
        .filter(Objects::nonNull)
        .forEach(facts -> touch(kind, entry.key(), facts));
    reindex(entry.key(), before, after);
    return true;
  }

  /** Takes in all objects of a kind at once, and forgets the others. */
  public synchronized <F extends Facts> void replace(Kind<F> kind, Collection<Entry<F>> entries) {
    Set<String> gone = new HashSet<>(store.all(kind).keySet());
    for (Entry<F> entry : entries) {
      gone.remove(entry.key());
      put(kind, entry);
    }
    gone.forEach(key -> put(kind, Entry.gone(key)));
  }

  /** Holds the pods and nodes that a kind bears on. {@code cause} says why it cannot be read. */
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
    refreshJobs();
    refreshPods(now);
    refreshNominations(now);
    refreshAwaitingKai();
    refreshNodes();
    for (Kind<?> kind : staleLists.take()) {
      if (kind == Kind.QUEUE) {
        state =
            state.withQueues(
                sorted(Kind.QUEUE).values().stream().map(Kai.Limits::toQueue).toList());
      } else if (kind == Kind.BUDGET) {
        state =
            state.withDisruptionBudgets(
                Maps.transformValues(sorted(Kind.BUDGET), BudgetFacts::allowed));
      } else if (kind == Kind.DAEMON_SET || kind == Kind.NAMESPACE) {
        refreshDaemons();
      }
    }
    return state;
  }

  /** Translates a node, pods and bindings that were read apart from this view, and keeps none. */
  public Node translate(
      NodeFacts node, Collection<PodFacts> itsPods, Collection<Kai.Binding> bindings) {
    return translate(node, itsPods, bindings, Map.of());
  }

  /**
   * The same, for a reading that missed some kinds.
   *
   * @param itsPods if BindRequests were missed, also all pods that KAI has yet to bind
   * @param missed the cause for each such kind
   */
  public synchronized Node translate(
      NodeFacts node,
      Collection<PodFacts> itsPods,
      Collection<Kai.Binding> bindings,
      Map<Kind<?>, String> missed) {
    updating(
        () -> {
          startOverIfAllStale();
          refreshJobs();
          return jobs;
        });
    Lookup lookup =
        new Lookup() {
          @Override
          @SuppressWarnings("unchecked") // The kind is that of nodes.
          public <F extends Facts> Optional<F> find(Kind<F> kind, String key) {
            return kind == Kind.NODE && key.equals(node.name())
                ? Optional.of((F) node)
                : store.find(kind, key);
          }

          @Override
          public <F extends Facts> List<F> under(Kind<F> kind, String heading) {
            return store.under(kind, heading);
          }
        };
    Instant now = clock.instant();
    List<Translated> translated = new ArrayList<>();
    List<PodFacts> nominees = new ArrayList<>();
    for (PodFacts pod : itsPods) {
      Optional<Kai.Binding> binding = bindings.stream().filter(each -> each.isFor(pod)).findFirst();
      if (binding.isEmpty() && pod.isNominated() && pod.nominatedNode().equals(node.name())) {
        nominees.add(pod);
      } else {
        translator
            .translate(pod, binding, /* nominationHolds= */ false, lookup, now)
            .filter(each -> each.node().equals(node.name()))
            .ifPresent(translated::add);
      }
    }
    Nominations nominations = judge(node, translated, nominees, lookup, now);
    for (PodFacts pod : nominees) {
      if (nominations.isCredible(pod.id())) {
        translated.add(asNominated(pod, lookup, now));
      }
    }
    Map<Kind<?>, String> causes = new HashMap<>(unreadable);
    causes.putAll(missed);
    return new NodeDoubts(causes, shapesAwaitingKai(itsPods))
        .applyTo(NodeTranslator.translate(node, translated, store, uids::put), node);
  }

  public synchronized <F extends Facts> Optional<F> find(Kind<F> kind, String key) {
    return store.find(kind, key);
  }

  public synchronized <F extends Facts> List<F> under(Kind<F> kind, String heading) {
    return store.under(kind, heading);
  }

  /** Says in sentences what seems to have been left out, if the objects came from a dump. */
  public synchronized List<String> gaps(Set<Kind<?>> kindsSeen) {
    return Gaps.in(store, kindsSeen);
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

  /** Keeps only the facts, and since when nominations have lasted. */
  private void startOverIfAllStale() {
    if (!allStale) {
      return;
    }
    Stream.of(jobs, pods, podsByNode, nodes, expiries).forEach(Map::clear);
    tags.clear();
    budgets.clear();
    store.reindex();
    state = ClusterState.EMPTY;
    staleNominations.items.addAll(nominationsByNode.keySet());
    for (Kind<?> kind : Kind.ALL) {
      store
          .all(kind)
          .forEach(
              (key, facts) -> {
                touch(kind, key, facts);
                reindex(key, null, facts);
              });
    }
    allStale = false;
  }

  /** Marks what is made from these facts, which have come or gone. */
  private void touch(Kind<?> kind, String key, Facts facts) {
    facts
        .headings()
        .forEach(heading -> stalePods.items.addAll(dependencies.readersOf(kind, heading)));
    staleLists.items.add(kind);
    allJobsStale |= READ_BY_ALL_JOBS.contains(kind);
    if (facts instanceof PodFacts pod) {
      touchPod(pod);
    } else if (facts instanceof Kai.Binding binding) {
      store.find(Kind.POD, binding.podId()).ifPresent(this::touchPod);
    } else if (facts instanceof Kai.Group) {
      staleJobs.items.add(key);
    } else if (facts instanceof NodeFacts) {
      staleNodes.items.add(key);
    } else if (facts instanceof Dra.Slice slice) {
      staleNodes.items.add(slice.node());
    }
  }

  private void touchPod(PodFacts pod) {
    stalePods.items.add(pod.id());
    if (pod.isNominated()) {
      staleNominations.items.add(pod.nominatedNode());
    }
    if (pod.kai() != null) {
      staleJobs.items.add(pod.kai().group());
    }
  }

  /** Adds before it removes, so that a query which stays in use disturbs no pod. */
  private void reindex(String key, @Nullable Facts before, @Nullable Facts after) {
    List<PodQuery> changed = new ArrayList<>();
    if (after instanceof BudgetFacts budget && budgets.add(key, budget.covers())) {
      changed.add(budget.covers());
    } else if (after != null) {
      after.queries().stream().filter(query -> tags.add(query.tag(), query)).forEach(changed::add);
    }
    if (before instanceof BudgetFacts budget && budgets.remove(key, budget.covers())) {
      changed.add(budget.covers());
    } else if (before != null) {
      before.queries().stream()
          .filter(query -> tags.remove(query.tag(), query))
          .forEach(changed::add);
    }
    changed.forEach(query -> changedQueries.add(query.tag(), query));
  }

  private Job job(String id) {
    Job job = jobs.get(id);
    return job != null ? job : Job.unknown(id, "its PodGroup " + id + " was not found");
  }

  private void refreshJobs() {
    if (allJobsStale) {
      allJobsStale = false;
      staleJobs.items.addAll(jobs.keySet());
    }
    for (String id : staleJobs.take()) {
      CheckedLookup lookup = new CheckedLookup(store, unreadable);
      Job job =
          store
              .find(Kind.POD_GROUP, id)
              .map(group -> Jobs.of(id, group, lookup, reader))
              .map(made -> lookup.hold().map(made::heldBecause).orElse(made))
              .orElse(null);
      if (!Objects.equals(job, jobs.get(id))) {
        jobs.compute(id, (unused, earlier) -> job);
        stalePods.items.addAll(store.keysUnder(Kind.POD, PodFacts.inGroup(id)));
      }
    }
  }

  private void refreshPods(Instant now) {
    if (!changedQueries.isEmpty()) {
      store.all(Kind.POD).values().stream()
          .filter(changedQueries::mayMatch)
          .forEach(pod -> stalePods.items.add(pod.id()));
      if (store.all(Kind.DAEMON_SET).values().stream().anyMatch(changedQueries::mayMatch)) {
        staleLists.items.add(Kind.DAEMON_SET);
      }
      changedQueries = new QueryIndex();
    }
    stalePods.items.addAll(Maps.filterValues(expiries, expiry -> !now.isBefore(expiry)).keySet());
    for (String id : stalePods.take()) {
      Optional<PodFacts> nominee = nominee(id);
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
      List<PodFacts> nominees =
          store.keysUnder(Kind.POD, PodFacts.nominatedFor(name)).stream()
              .flatMap(id -> nominee(id).stream())
              .toList();
      if (nominees.isEmpty()) {
        nominationsByNode.remove(name);
        continue;
      }
      List<Translated> occupants =
          podsOn(name).stream().filter(each -> nominee(each.pod().id()).isEmpty()).toList();
      Nominations nominations =
          store
              .find(Kind.NODE, name)
              .map(node -> judge(node, occupants, nominees, store, now))
              .orElse(Nominations.NONE);
      nominationsByNode.put(name, nominations);
      nominees.forEach(pod -> refreshPod(pod.id(), nominations.isCredible(pod.id()), now));
    }
  }

  /** A BindRequest overrides a nomination. */
  private Optional<PodFacts> nominee(String id) {
    return store
        .find(Kind.POD, id)
        .filter(pod -> pod.isNominated() && Kai.Binding.of(pod, store).isEmpty());
  }

  private Nominations judge(
      NodeFacts node,
      List<Translated> occupants,
      List<PodFacts> nominees,
      Lookup lookup,
      Instant now) {
    return nominationsByNode
        .getOrDefault(node.name(), Nominations.NONE)
        .next(
            DraRules.shapeOf(node, store),
            occupants,
            nominees.stream()
                .map(pod -> new Nominations.Nominee(pod, asNominated(pod, lookup, now).pod()))
                .toList(),
            audience,
            now);
  }

  private Translated asNominated(PodFacts pod, Lookup lookup, Instant now) {
    return translator
        .translate(pod, Optional.empty(), /* nominationHolds= */ true, lookup, now)
        .orElseThrow();
  }

  private void refreshPod(String id, boolean nominationHolds, Instant now) {
    Lookup lookup = dependencies.trackAnew(id);
    Translated after =
        store
            .find(Kind.POD, id)
            .flatMap(
                pod ->
                    translator.translate(
                        pod, Kai.Binding.of(pod, store), nominationHolds, lookup, now))
            .orElse(null);
    Translated before = pods.get(id);
    if (before != null && after != null && before.isLike(after)) {
      return;
    }
    if (before != null) {
      unseat(before);
    }
    if (after != null) {
      seat(after);
    }
  }

  private Collection<Translated> podsOn(String node) {
    return podsByNode.getOrDefault(node, ImmutableSortedMap.of()).values();
  }

  private void seat(Translated pod) {
    String id = pod.pod().id();
    pods.put(id, pod);
    podsByNode.computeIfAbsent(pod.node(), unused -> new TreeMap<>()).put(id, pod);
    staleNodes.items.add(pod.node());
    if (pod.until() != null) {
      expiries.put(id, pod.until());
    }
  }

  private void unseat(Translated pod) {
    String id = pod.pod().id();
    pods.remove(id);
    expiries.remove(id);
    staleNodes.items.add(pod.node());
    SortedMap<String, Translated> others = requireNonNull(podsByNode.get(pod.node()));
    others.remove(id);
    if (others.isEmpty()) {
      podsByNode.remove(pod.node());
    }
  }

  /** While BindRequests cannot be read, a pod that waits for KAI bears on many nodes. */
  private void refreshAwaitingKai() {
    if (!staleLists.items.contains(Kind.POD)) {
      return;
    }
    Set<PodShape> before = awaitingKai;
    awaitingKai =
        unreadable.containsKey(Kind.BIND_REQUEST)
            ? shapesAwaitingKai(store.under(Kind.POD, PodFacts.AWAITING_KAI))
            : Set.of();
    for (PodShape changed : Sets.symmetricDifference(before, awaitingKai)) {
      nodes.values().stream()
          .filter(node -> NodeDoubts.couldTake(node.shape(), changed))
          .forEach(node -> staleNodes.items.add(node.name()));
    }
  }

  private static Set<PodShape> shapesAwaitingKai(Collection<PodFacts> pods) {
    return pods.stream()
        .filter(PodFacts::awaitsKai)
        .map(pod -> pod.needs().shape())
        .collect(toImmutableSet());
  }

  private void refreshNodes() {
    NodeDoubts doubts = new NodeDoubts(unreadable, awaitingKai);
    boolean changed = false;
    for (String name : staleNodes.take()) {
      Collection<Translated> itsPods = podsOn(name);
      Optional<NodeFacts> facts = store.find(Kind.NODE, name);
      if (name.isEmpty()) {
        state = state.withPendingPods(itsPods.stream().map(Translated::pod).toList());
      } else if (facts.isPresent()) {
        Node node = NodeTranslator.translate(facts.get(), itsPods, store, uids::put);
        nodes.put(name, doubts.applyTo(node, facts.get()));
        changed = true;
      } else {
        changed |= nodes.remove(name) != null;
      }
    }
    if (changed) {
      state = state.withNodes(nodes.values());
    }
  }

  private void refreshDaemons() {
    List<PodShape> daemons =
        sorted(Kind.DAEMON_SET).values().stream()
            .map(daemon -> reader.share(daemon.shape().withTags(tags.matching(daemon, store))))
            .toList();
    if (!daemons.equals(state.daemons())) {
      state = state.withDaemons(daemons);
    }
  }

  private <F extends Facts> SortedMap<String, F> sorted(Kind<F> kind) {
    return new TreeMap<>(store.all(kind));
  }
}
