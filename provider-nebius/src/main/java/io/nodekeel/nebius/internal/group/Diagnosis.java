package io.nodekeel.nebius.internal.group;

import com.google.common.base.Joiner;
import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Finding;
import io.nodekeel.api.provider.Finding.Level;
import io.nodekeel.nebius.internal.group.GroupOptIn.Role;
import io.nodekeel.nebius.internal.offer.Offers;
import io.nodekeel.nebius.internal.rpc.ClassifiedError;
import io.nodekeel.nebius.internal.wire.common.PreflightCheckDiagnostic;
import io.nodekeel.nebius.internal.wire.mk8s.PreflightCheckNodeGroupResponse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks an account's permissions, and looks for other autoscalers. It changes nothing. */
final class Diagnosis {
  private static final String RIVALS = "other autoscalers";

  private final String clusterId;
  private final Services services;
  private final List<Finding> findings = new ArrayList<>();

  /** One finding for each kind of reading, however many groups need it: the first that failed. */
  private final Map<String, Finding> readings = new LinkedHashMap<>();

  private Diagnosis(String clusterId, Services services) {
    this.clusterId = clusterId;
    this.services = services;
  }

  static List<Finding> of(String clusterId, Services services) throws CloudException {
    return new Diagnosis(clusterId, services).run();
  }

  private List<Finding> run() throws CloudException {
    ClusterCache.Snapshot snapshot = services.cache().fresh();
    findings.add(Finding.of(Level.OK, "listing node groups and instances", "allowed"));
    checkLookUp(snapshot);
    List<GroupResource> others = new ArrayList<>();
    for (GroupResource group : snapshot.groups().values()) {
      GroupSettings settings = GroupSettings.of(group, services.context().settings());
      GroupOptIn optIn = GroupOptIn.of(group, settings);
      if (optIn.role() == Role.MANAGED || optIn.role() == Role.TO_ADOPT) {
        checkGroup(group, optIn, settings);
      } else {
        others.add(group);
      }
    }
    findings.add(
        Finding.of(
            Level.WARNING,
            "deleting instances",
            "not tested, since Compute has no dry run. Nodes cannot be removed unless the account may delete the project's instances"));
    read(
        new Offers.Probe(
            "reading maintenance events",
            "maintenance shows only as a node condition, without its deadline",
            services.maintenance()::probe));
    findings.addAll(readings.values());
    checkRivals(others);
    return List.copyOf(findings);
  }

  /** A look-up by id may answer for each instance apart, so it takes one that exists. */
  private void checkLookUp(ClusterCache.Snapshot snapshot) {
    String subject = "reading instances by id";
    List<String> some = snapshot.vmsByGroup().values().stream().map(Vm::id).limit(1).toList();
    try {
      services.cache().lookUp(some);
      findings.add(
          some.isEmpty()
              ? Finding.of(Level.WARNING, subject, "not tested, since the cluster has no instance")
              : Finding.of(Level.OK, subject, "allowed"));
    } catch (CloudException e) {
      findings.add(failed(subject, e));
    }
  }

  private void checkGroup(GroupResource group, GroupOptIn optIn, GroupSettings settings) {
    checkResize(group, optIn.bounds());
    if (optIn.role() == Role.TO_ADOPT) {
      findings.add(
          Finding.of(
              Level.WARNING,
              "adopting " + group.id(),
              "Nebius's autoscaler runs it now, and the first pass that acts turns that off"));
    }
    Offers.gpuPrerequisite(group.template())
        .ifPresent(
            need -> findings.add(Finding.of(Level.WARNING, "the GPUs of " + group.id(), need)));
    read(
        new Offers.Probe(
            "reading operations",
            "some failures to grow show only by timing out",
            () -> services.api().runningOperation(group.id())));
    services
        .offers()
        .probes(group.template(), settings.pricePerHour().isPresent())
        .forEach(this::read);
  }

  private void checkResize(GroupResource listed, Bounds bounds) {
    String subject = "resizing " + listed.id();
    try {
      GroupResource group = new GroupResource(services.api().group(listed.id()));
      int count = group.count() < bounds.max() ? group.count() + 1 : group.count();
      // The check has no reset mask, so it is given the whole spec, unknown fields included.
      PreflightCheckNodeGroupResponse reply =
          services
              .api()
              .preflightUpdate(
                  group.message().getMetadata(),
                  group.message().getSpec().toBuilder().setFixedNodeCount(count).build());
      for (PreflightCheckDiagnostic diagnostic : reply.getDiagnosticsList()) {
        Level level =
            diagnostic.getSeverity() == PreflightCheckDiagnostic.Severity.ERROR
                ? Level.ERROR
                : Level.WARNING;
        findings.add(
            Finding.of(
                level,
                subject,
                "Nebius objects to a count of "
                    + count
                    + ": "
                    + ClassifiedError.quotable(diagnostic.getSummary())));
      }
      if (!reply.getPathsRequireRecreate().isEmpty()) {
        findings.add(
            Finding.of(
                Level.WARNING,
                subject,
                "Nebius says that it would recreate the group, because of "
                    + ClassifiedError.quotable(reply.getPathsRequireRecreate())));
      } else if (reply.getDiagnosticsCount() == 0) {
        findings.add(
            Finding.of(Level.OK, subject, "Nebius's preflight check accepts a count of " + count));
      }
    } catch (CloudException e) {
      findings.add(failed(subject, e));
    }
  }

  private void checkRivals(List<GroupResource> others) {
    int before = findings.size();
    List<GroupResource> autoscaled =
        others.stream().filter(group -> group.autoscaling().isPresent()).toList();
    if (!autoscaled.isEmpty()) {
      findings.add(
          Finding.of(
              Level.WARNING,
              RIVALS,
              "Nebius's autoscaler runs "
                  + Joiner.on(", ").join(autoscaled)
                  + ", and may buy nodes for the same pods. Adopt each such group, or give it a fixed size"));
    }
    try {
      if (services.api().cluster(clusterId).getSpec().getControlPlane().hasKarpenter()) {
        findings.add(
            Finding.of(
                Level.WARNING,
                RIVALS,
                "the cluster has Karpenter, which may buy nodes for the same pods. Keep their pods apart with taints or selectors"));
      }
    } catch (CloudException e) {
      findings.add(
          Finding.of(
              Level.WARNING,
              RIVALS,
              "cannot tell whether the cluster has Karpenter (" + e.error() + ")"));
    }
    if (findings.size() == before) {
      findings.add(
          Finding.of(Level.OK, RIVALS, "Nebius runs none for other groups of this cluster"));
    }
  }

  private void read(Offers.Probe probe) {
    Finding earlier = readings.get(probe.subject());
    if (earlier != null && earlier.level() != Level.OK) {
      return;
    }
    Finding finding;
    try {
      probe.call().run();
      finding = Finding.of(Level.OK, probe.subject(), "allowed");
    } catch (CloudException e) {
      finding =
          Finding.of(
              Level.WARNING,
              probe.subject(),
              "without this, " + probe.loss() + " (" + e.error() + ")");
    }
    readings.put(probe.subject(), finding);
  }

  /** Only a refusal shows that a permission is missing. */
  private static Finding failed(String subject, CloudException e) {
    return e.error().kind() == CloudError.Kind.DENIED
        ? Finding.of(Level.ERROR, subject, "scaling needs this permission (" + e.error() + ")")
        : Finding.of(Level.WARNING, subject, "not tested (" + e.error() + ")");
  }
}
