package io.nodekeel.gcp.internal.group;

import static io.nodekeel.api.provider.CloudError.Kind.CONFLICT;
import static io.nodekeel.api.provider.CloudError.Kind.INVALID;
import static java.util.stream.Collectors.toSet;

import com.google.cloud.compute.v1.InstanceGroupManagerResizeRequest;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.ConditionRule;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.gcp.internal.api.ComputeApi;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.internal.api.ProviderId;
import io.nodekeel.gcp.internal.capacity.CapacityHints;
import io.nodekeel.gcp.internal.template.VmSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

  /** GKE's device plug-in sets it for GPU faults that last until a reboot. */
  private static final ConditionRule GPU_FAULT =
      ConditionRule.of("XidCriticalError", "True", Duration.ofMinutes(10));

  private final Services services;
  private final ComputeApi api;
  private final GroupName name;
  private final String id;
  private final GroupSettings settings;
  private final InstanceCache cache;
  private final ResizeRequestQueue queue;

  private final PendingOperations unfinished;

  private final GroupReader reader;
  private String lastWithdrawal = "";

  GcpGroup(Services services, GroupName name, GroupSettings settings) {
    this.services = services;
    api = services.api();
    this.name = name;
    this.settings = settings;
    id = idOf(name);
    cache = new InstanceCache(services.clock(), LISTING_LAG);
    unfinished = new PendingOperations(api.groups(), name);
    queue = new ResizeRequestQueue(api.resizeRequests(), name, services.clock());
    reader = new GroupReader(services, name, settings, cache, queue);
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
    GroupSnapshot now = reader.read();
    TemplateInfo templateInfo = now.template();
    GroupState.Builder state =
        GroupState.builder(settings.minSize(), settings.maxSize())
            .contents(now.contents())
            .capacityType(templateInfo.capacityType())
            .quotaPool(templateInfo.quotaPool())
            .traits(now.growth().traits());
    Optional<VmSpec> vm = templateInfo.vmOf(now.group());
    if (vm.isPresent()) {
      templateInfo.shape().ifPresent(state::template);
      services
          .hints()
          .of(CapacityHints.Query.of(name, now.group(), vm.get(), settings.maxSize()))
          .ifPresent(state::capacityHint);
    }
    settings.priceOf(name, vm, services.prices()).ifPresent(state::pricePerHour);
    if (templateInfo.vm().filter(known -> known.gpuCount() > 0).isPresent()) {
      state.repairConditions(List.of(GPU_FAULT));
    }
    now.bulkPause().ifPresent(state::growthPause);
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
    GroupSnapshot now = reader.read();
    if (now.size() == request.to() || queue.has(request)) {
      return;
    }
    if (now.growth() == Growth.RESIZE_REQUEST) {
      expectSize(now, request.from());
      Optional<String> pause = queue.pause();
      if (pause.isPresent()) {
        throw new CloudException(CONFLICT, pause.get());
      }
      queue.add(request);
    } else if (now.bulkPause().isPresent()) {
      throw new CloudException(CONFLICT, now.bulkPause().get());
    } else if (request.atomic() && now.growth() == Growth.INDIVIDUAL) {
      throw new CloudException(CONFLICT, name + " takes no resize requests");
    } else {
      createMissing(now, request);
    }
    cache.recordTarget(id, request.to());
  }

  private void createMissing(GroupSnapshot now, Resize request) throws CloudException {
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
    GroupSnapshot now = reader.read();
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
            .limit(now.growth() == Growth.BULK ? unfulfilled.size() : count)
            .toList();
    requireBulkAllows(now, chosen);
    boolean repeat = request.key().equals(lastWithdrawal);
    lastWithdrawal = request.key();
    api.groups().withdrawInstances(name, chosen, request.key());
    // A repeat may have resumed an operation that deletes others.
    if (!repeat) {
      cache.recordDeleted(id, Member.providerIds(chosen));
    }
    cache.recordTarget(id, Math.max(0, request.from() - chosen.size()));
  }

  @Override
  public synchronized Map<String, CloudError> delete(Deletion request) throws CloudException {
    GroupSnapshot now = reader.read();
    Map<String, Member> members = new HashMap<>();
    now.staying()
        .forEach(member -> member.id().ifPresent(own -> members.put(own.toString(), member)));
    Map<String, CloudError> refused = new LinkedHashMap<>();
    List<Member> chosen = new ArrayList<>();
    for (String providerId : request.providerIds()) {
      Member member = members.get(providerId);
      if (member != null) {
        chosen.add(member);
      } else if (now.standby().contains(providerId)) {
        refused.put(
            providerId, new CloudError(INVALID, providerId + " is in the standby pool of " + name));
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
      // Giving back any part of a bulk operation cancels all of it.
      List<Member> going = now.awaitsBulk() ? now.staying() : chosen;
      requireBulkAllows(now, going);
      deleteMembers(going, request.key());
    }
    return refused;
  }

  /** While a bulk operation is in progress, Compute lets the group shrink only to size 0. */
  private void requireBulkAllows(GroupSnapshot now, List<Member> going) throws CloudException {
    if (GroupSnapshot.isInBulkOperation(now.group()) && going.size() < now.staying().size()) {
      throw new CloudException(CONFLICT, name + " is still making its VMs in bulk");
    }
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

  private void cancel(GroupSnapshot now, InstanceGroupManagerResizeRequest request)
      throws CloudException {
    queue.cancel(request);
    cache.recordDeleted(id, Member.providerIds(now.unfulfilled()));
    cache.recordTarget(id, Math.max(0, now.size() - request.getResizeBy()));
  }

  private void deleteMembers(List<Member> members, String key) throws CloudException {
    api.groups().deleteInstances(name, members, key);
    cache.recordDeleted(id, Member.providerIds(members));
  }

  private void expectSize(GroupSnapshot now, int expected) throws CloudException {
    if (now.size() != expected) {
      throw new CloudException(
          CONFLICT, "the size of " + name + " is " + now.size() + ", not " + expected);
    }
  }

  @Override
  public String toString() {
    return id;
  }
}
