package io.nodekeel.gcp.internal.group;

import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.compute.v1.InstanceGroupManager;
import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.internal.api.ProviderId;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One managed instance group. It never sets a size: growth adds instances under names that follow
 * from the request's key, and shrinking names those that go. A repeated or outdated request can
 * therefore neither buy twice nor let Compute choose a victim.
 */
final class GcpGroup implements NodeGroup {
  private static final Logger log = LoggerFactory.getLogger(GcpGroup.class);
  private static final Duration LISTING_LAG = Duration.ofSeconds(15);

  private final ComputeApi api;
  private final GroupName name;
  private final String id;
  private final GroupSettings settings;
  private final InstanceCache cache;
  private final ResizeRequestQueue queue;

  private final PendingOperations unfinished;

  private String lastWithdrawal = "";
  private @Nullable TemplateInfo lastBlueprint;

  /**
   * The group as it was just read.
   *
   * @param staying the listed members that neither Compute nor we know to be on their way out
   * @param contents the listing, with our recent changes laid over it
   */
  private record Snapshot(
      InstanceGroupManager group,
      TemplateInfo templateInfo,
      boolean atomic,
      List<Member> staying,
      InstanceCache.Contents contents) {
    int size() {
      return contents.targetSize();
    }

    List<Member> unfulfilled() {
      return staying.stream().filter(Member::isUnfulfilled).toList();
    }
  }

  GcpGroup(ComputeApi api, GroupName name, GroupSettings settings, Clock clock) {
    this.api = api;
    this.name = name;
    this.settings = settings;
    id = idOf(name);
    cache = new InstanceCache(clock, LISTING_LAG);
    unfinished = new PendingOperations(api.groups(), name);
    queue = new ResizeRequestQueue(api.resizeRequests(), name, clock);
  }

  /** Names are unique only within a location, and never have an underscore. */
  static String idOf(GroupName name) {
    return name.name() + "_" + name.location().name();
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public synchronized GroupState refresh() throws CloudException {
    // Before the listing, so that it shows what a finished operation has added.
    unfinished.update();
    Snapshot now = read();
    TemplateInfo templateInfo = now.templateInfo();
    GroupState.Builder state =
        GroupState.builder(settings.minSize(), settings.maxSize())
            .contents(now.contents())
            .capacityType(templateInfo.capacityType())
            .quotaPool(templateInfo.quotaPool())
            .traits(
                Set.of(
                    now.atomic()
                        ? GroupState.Trait.ATOMIC_GROWTH
                        : GroupState.Trait.BEST_EFFORT_WITHDRAWAL));
    // With instance flexibility, Compute chooses the machine type.
    if (now.group().getInstanceFlexibilityPolicy().getInstanceSelectionsCount() == 0) {
      templateInfo.shape().ifPresent(state::template);
    }
    settings.pricePerHour().ifPresent(state::pricePerHour);
    unfinished.pause().ifPresent(state::growthPause);
    queue.pause().ifPresent(state::growthPause);
    queue
        .failure()
        .ifPresent(failure -> state.growthFailure(failure.occurredAt(), failure.error()));
    return state.build();
  }

  @Override
  public synchronized void advance() {
    try {
      queue.tidy();
    } catch (CloudException e) {
      log.debug("An old resize request of {} stays for now: {}", name, e.error());
    }
  }

  @Override
  public synchronized void grow(Resize request) throws CloudException {
    if (request.to() < request.from() || request.to() > settings.maxSize()) {
      throw new CloudException(
          INVALID, name + " cannot grow " + request + "; its max-size is " + settings.maxSize());
    }
    Snapshot now = read();
    if (now.size() == request.to() || queue.has(request)) {
      return;
    }
    if (now.atomic()) {
      expectSize(now, request.from());
      Optional<String> pause = queue.pause();
      if (pause.isPresent()) {
        throw new CloudException(CONFLICT, pause.get());
      }
      queue.add(request);
    } else if (request.atomic()) {
      throw new CloudException(CONFLICT, name + " takes no resize requests");
    } else {
      createMissing(now, request);
    }
    cache.recordTarget(id, request.to());
  }

  private void createMissing(Snapshot now, Resize request) throws CloudException {
    Set<String> present = now.staying().stream().map(Member::name).collect(toSet());
    List<String> missing =
        Names.ofInstances(now.group().getBaseInstanceName(), request).stream()
            .filter(instance -> !present.contains(instance))
            .toList();
    // An earlier attempt may have got only some of its batches through.
    expectSize(now, request.to() - missing.size());
    try {
      api.groups().createInstances(name, missing, request.key(), unfinished::note);
    } catch (CloudException e) {
      unfinished.lookAgain();
      throw e;
    }
  }

  @Override
  public synchronized void withdraw(Resize request) throws CloudException {
    if (request.to() > request.from() || request.to() < settings.minSize()) {
      throw new CloudException(
          INVALID, name + " cannot shrink " + request + "; its min-size is " + settings.minSize());
    }
    Snapshot now = read();
    if (now.size() == request.to()) {
      return;
    }
    expectSize(now, request.from());
    int count = request.from() - request.to();
    Optional<InstanceGroupManagerResizeRequest> open = queue.open();
    if (open.isPresent() && count <= open.get().getResizeBy()) {
      cancel(now, open.get());
      return;
    }
    List<Member> unfulfilled = now.unfulfilled();
    if (open.isPresent() || unfulfilled.size() < count) {
      throw new CloudException(
          CONFLICT, name + " has fewer than " + count + " instances that still await a VM");
    }
    List<Member> chosen =
        unfulfilled.stream()
            .sorted(Comparator.comparing(member -> member.error().isEmpty()))
            .limit(count)
            .toList();
    boolean repeat = request.key().equals(lastWithdrawal);
    lastWithdrawal = request.key();
    api.groups().withdrawInstances(name, chosen, request.key());
    // A repeat may have resumed an operation that deletes others.
    if (!repeat) {
      cache.recordDeleted(id, providerIds(chosen));
    }
    cache.recordTarget(id, request.to());
  }

  @Override
  public synchronized Map<String, CloudError> delete(Deletion request) throws CloudException {
    Snapshot now = read();
    Map<String, Member> members = new HashMap<>();
    now.staying()
        .forEach(member -> member.id().ifPresent(own -> members.put(own.toString(), member)));
    Map<String, CloudError> refused = new LinkedHashMap<>();
    List<Member> chosen = new ArrayList<>();
    for (String providerId : request.providerIds()) {
      Member member = members.get(providerId);
      if (member != null) {
        chosen.add(member);
      } else if (cache.find(providerId).isEmpty() && !isGone(providerId)) {
        refused.put(
            providerId, new CloudError(INVALID, providerId + " is not an instance of " + name));
      }
    }
    Optional<InstanceGroupManagerResizeRequest> open = queue.open();
    if (open.isPresent() && chosen.removeIf(Member::isUnfulfilled)) {
      cancel(now, open.get());
    }
    if (!chosen.isEmpty()) {
      deleteMembers(chosen, request.key());
    }
    return refused;
  }

  /** Tells a VM that was deleted from one that was never ours. */
  private boolean isGone(String providerId) throws CloudException {
    Optional<ProviderId> vm = ProviderId.parse(providerId);
    Location own = name.location();
    return vm.isPresent()
        && vm.get().project().equals(own.project())
        && (vm.get().zone().equals(own.name()) || vm.get().zone().startsWith(own.name() + "-"))
        && !api.exists(vm.get());
  }

  private void cancel(Snapshot now, InstanceGroupManagerResizeRequest request)
      throws CloudException {
    queue.cancel(request);
    cache.recordDeleted(id, providerIds(now.unfulfilled()));
    cache.recordTarget(id, Math.max(0, now.size() - request.getResizeBy()));
  }

  private void deleteMembers(List<Member> members, String key) throws CloudException {
    api.groups().deleteInstances(name, members, key);
    cache.recordDeleted(id, providerIds(members));
  }

  private Snapshot read() throws CloudException {
    InstanceCache.Listing listing = cache.startListing();
    InstanceGroupManager group = api.groups().get(name);
    TemplateInfo templateInfo = blueprintOf(group);
    Optional<String> objection = Eligibility.objection(name, group, templateInfo, settings);
    if (objection.isPresent()) {
      throw new CloudException(INVALID, "group " + name + " is not scaled: " + objection.get());
    }
    boolean atomic = Eligibility.takesResizeRequests(name, group, templateInfo);
    queue.read(atomic);
    List<Member> members = api.groups().members(name);
    listing
        .put(
            id,
            Groups.sizeOf(group),
            members.stream().flatMap(member -> instanceOf(member).stream()).toList())
        .commit();
    return new Snapshot(
        group,
        templateInfo,
        atomic,
        members.stream().filter(this::isStaying).toList(),
        cache.group(id).orElseThrow());
  }

  private TemplateInfo blueprintOf(InstanceGroupManager group) throws CloudException {
    if (lastBlueprint == null || !lastBlueprint.path().equals(Groups.templateOf(group))) {
      lastBlueprint = TemplateInfo.read(api.templates(), name, group);
      if (lastBlueprint.shape().isEmpty()) {
        log.warn("Group {} has no template node: {}", name, lastBlueprint.shapeProblem());
      }
    }
    return lastBlueprint;
  }

  private Optional<Instance> instanceOf(Member member) {
    // An open resize request waits for capacity by design, so a shortage is not reported as a
    // failure.
    Optional<CloudError> error = queue.open().isPresent() ? Optional.empty() : member.error();
    // If someone else's queued instances were shown as CREATING, the engine would time them out and
    // delete them.
    Instance.State state =
        member.isUnfulfilled() && queue.hasForeignRequest()
            ? Instance.State.REPAIRING
            : member.state();
    return member
        .id()
        .map(providerId -> Instance.of(providerId.toString(), state))
        .map(instance -> error.map(instance::withError).orElse(instance));
  }

  private boolean isStaying(Member member) {
    return member
        .id()
        .flatMap(providerId -> cache.find(providerId.toString()))
        .map(cached -> cached.instance().state() != Instance.State.DELETING)
        .orElse(!member.isLeaving());
  }

  private void expectSize(Snapshot now, int expected) throws CloudException {
    if (now.size() != expected) {
      throw new CloudException(
          CONFLICT, "the size of " + name + " is " + now.size() + ", not " + expected);
    }
  }

  private static List<String> providerIds(List<Member> members) {
    return members.stream()
        .flatMap(member -> member.id().stream())
        .map(ProviderId::toString)
        .toList();
  }

  @Override
  public String toString() {
    return id;
  }
}
