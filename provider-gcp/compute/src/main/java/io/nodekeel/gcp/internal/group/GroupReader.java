package io.nodekeel.gcp.internal.group;

import static io.nodekeel.api.provider.CloudError.Kind.INVALID;

import com.google.cloud.compute.v1.InstanceGroupManager;
import io.nodekeel.api.provider.CapacityType;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Instance;
import io.nodekeel.api.provider.InstanceCache;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.api.Groups;
import io.nodekeel.gcp.internal.api.Links;
import io.nodekeel.gcp.internal.api.Location;
import io.nodekeel.gcp.internal.api.Member;
import io.nodekeel.gcp.internal.api.ProviderId;
import io.nodekeel.gcp.internal.api.VmStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a group, and describes its members as instances. Not thread-safe. */
final class GroupReader {
  private static final Logger log = LoggerFactory.getLogger(GroupReader.class);

  private final Services services;
  private final GroupName name;
  private final GroupSettings settings;
  private final InstanceCache cache;
  private final ResizeRequestQueue queue;
  private final Drift drift;
  private @Nullable TemplateInfo lastTemplate;

  GroupReader(
      Services services,
      GroupName name,
      GroupSettings settings,
      InstanceCache cache,
      ResizeRequestQueue queue) {
    this.services = services;
    this.name = name;
    this.settings = settings;
    this.cache = cache;
    this.queue = queue;
    drift = new Drift(services.api().templates());
  }

  /** Throws {@code INVALID} for a group that must be left alone. */
  GroupSnapshot read() throws CloudException {
    InstanceCache.Listing listing = cache.startListing();
    InstanceGroupManager group = services.api().groups().get(name);
    TemplateInfo template = templateOf(group);
    Optional<String> objection =
        Eligibility.objection(name, group, template, settings, services.gke());
    if (objection.isPresent()) {
      throw new CloudException(INVALID, "group " + name + " is not scaled: " + objection.get());
    }
    Growth growth = Growth.of(name, group, template);
    queue.read(growth == Growth.RESIZE_REQUEST);
    List<Member> listed = services.api().groups().members(name);
    // The standby pool is its owner's. Shown as stopped instances, it would be deleted.
    List<Member> members = listed.stream().filter(member -> !member.standby()).toList();
    Set<String> outdated = drift.outdated(group, template, members);
    // Growth that comes whole waits for capacity by design, so a shortage is not its failure.
    boolean waits = queue.open().isPresent() || GroupSnapshot.isInBulkOperation(group);
    List<Instance> instances = new ArrayList<>();
    for (Member member : members) {
      member
          .id()
          .map(id -> instanceOf(id, member, waits))
          .map(instance -> withTemplateMarks(instance, member, template, outdated))
          .ifPresent(instances::add);
    }
    String id = GcpGroup.idOf(name);
    listing.put(id, group.getTargetSize(), instances).commit();
    return new GroupSnapshot(
        group,
        template,
        growth,
        members.stream().filter(this::isStaying).toList(),
        Member.providerIds(listed.stream().filter(Member::standby).toList()),
        cache.group(id).orElseThrow());
  }

  private TemplateInfo templateOf(InstanceGroupManager group) throws CloudException {
    if (lastTemplate == null || !lastTemplate.path().equals(Groups.templateOf(group))) {
      lastTemplate = TemplateInfo.read(services.api().templates(), name, group);
      if (lastTemplate.shape().isEmpty()) {
        log.warn("Group {} has no template node: {}", name, lastTemplate.shapeProblem());
      }
    }
    return lastTemplate;
  }

  private Instance instanceOf(ProviderId id, Member member, boolean waits) {
    // If someone else's queued instances were shown as CREATING, the engine would time them out and
    // delete them.
    Instance instance =
        Instance.of(
            id.toString(),
            member.isUnfulfilled() && queue.hasForeignRequest()
                ? Instance.State.REPAIRING
                : member.state());
    if (!waits && member.error().isPresent()) {
      instance = instance.withError(member.error().get());
    }
    Optional<VmStatus> status =
        member.hasVm()
            ? services
                .vms()
                .get(new Location(id.project(), id.zone()))
                .map(statuses -> statuses.get(member.vmId()))
            : Optional.empty();
    Optional<Member.End> maintenance =
        status.flatMap(VmStatus::maintenance).map(time -> new Member.End(time, "host maintenance"));
    Optional<Member.End> end =
        Stream.concat(member.end().stream(), maintenance.stream())
            .min(Comparator.comparing(Member.End::time));
    if (end.isPresent()) {
      instance = instance.withNotice(end.get().time(), end.get().cause());
    }
    return status.filter(VmStatus::reserved).isPresent() ? instance.asReserved() : instance;
  }

  private static Instance withTemplateMarks(
      Instance instance, Member member, TemplateInfo current, Set<String> outdated) {
    // The listing does not say why a VM went down. For a Spot VM, preemption is the usual cause.
    Instance marked =
        member.lostVm() && current.capacityType() == CapacityType.SPOT
            ? instance.asPreempted()
            : instance;
    return outdated.contains(member.template())
        ? marked.withDrift(
            "it was made from the template %s, and its group now has %s"
                .formatted(Links.lastPart(member.template()), Links.lastPart(current.path())))
        : marked;
  }

  private boolean isStaying(Member member) {
    return member
        .id()
        .flatMap(providerId -> cache.find(providerId.toString()))
        .map(cached -> cached.instance().state() != Instance.State.DELETING)
        .orElse(!member.isLeaving());
  }
}
