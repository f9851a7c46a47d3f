package io.nodekeel.engine.internal.group.template;

import com.google.common.collect.ImmutableMap;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.internal.device.GpuDevices;
import io.nodekeel.engine.internal.config.GroupSettings;
import io.nodekeel.engine.internal.placement.KubeletLabels;
import io.nodekeel.engine.internal.placement.Room;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.state.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a group's new nodes really offer. If the template overstates it, nodes are bought again and
 * again for pods that do not fit; if it understates it, none is bought for pods that would.
 */
public final class GroupTemplate {

  private final String groupId;
  private final EvidenceLog log = new EvidenceLog();
  private NodeShape lastRestored = EvidenceRows.NOTHING;
  private Optional<NodeShape> declared = Optional.empty();

  /** The fingerprint of {@link #declared}. Evidence on any other template does not count. */
  private String fingerprint = "";

  private List<PodShape> daemons = List.of();
  private Optional<String> clusterArchitecture = Optional.empty();
  private CorrectedTemplate correction =
      CorrectedTemplate.of(declared, List.of(), Set.of(), Instant.MIN);
  private Optional<NodeShape> newNodeShape = Optional.empty();
  private Optional<Room> emptyRoom = Optional.empty();
  private boolean outdated = true;

  /** Made once for each change, since the journal asks for them twice a minute. */
  private @Nullable List<Row> rows;

  public GroupTemplate(String groupId) {
    this.groupId = groupId;
  }

  /** What a new node leaves to pods, as of the last {@link #update}. */
  public Optional<NodeShape> newNodeShape() {
    return newNodeShape;
  }

  /** The room on such a node. The same object for as long as its shape stays the same. */
  public Optional<Room> emptyRoom() {
    return emptyRoom;
  }

  /** What a healthy node has: the declared template, with the GPUs and taints of real nodes. */
  public Optional<NodeShape> healthyNodeShape() {
    return correction.healthyNodeShape();
  }

  public boolean declaresGpus() {
    return declared.filter(shape -> shape.gpus() > 0).isPresent();
  }

  public void setDaemons(List<PodShape> current) {
    outdated |= !current.equals(daemons);
    daemons = current;
  }

  /**
   * Takes in new evidence and the passing of time.
   *
   * @param architecture the CPU architecture of the cluster's nodes, if all have an unusual one
   * @return whether what is expected of the group's nodes has changed
   */
  public boolean update(Optional<NodeShape> template, Optional<String> architecture, Pass pass) {
    boolean changed = !template.equals(declared);
    // The same object is compared faster next time.
    declared = template;
    if (changed) {
      fingerprint = template.map(ShapeCodec::fingerprint).orElse("");
    } else if (!outdated
        && architecture.equals(clusterArchitecture)
        && !pass.isDue(correction.validUntil())
        && !log.clockWasAhead(pass.now())) {
      return false;
    }
    List<Object> before = expectations();
    Optional<NodeShape> shapeBefore = newNodeShape;
    outdated = false;
    rows = null;

    clusterArchitecture = architecture;
    log.dateNoLaterThan(pass.now());
    correction =
        CorrectedTemplate.of(declared, log.on(fingerprint), log.varyingLabels(), pass.now());
    pass.wakeAt(correction.validUntil());
    newNodeShape =
        correction
            .shape()
            .map(this::withArchitecture)
            .map(this::withClique)
            .map(
                shape ->
                    Overhead.ofDaemons(daemons, shape)
                        .takenFrom(correction.overhead().takenFrom(shape)));
    newNodeShape = newNodeShape.map(this::lessDevicesOfDaemons);
    if (newNodeShape.equals(shapeBefore)) {
      newNodeShape = shapeBefore;
    } else {
      emptyRoom = newNodeShape.map(Room::empty);
    }
    return !expectations().equals(before);
  }

  /** Takes note of a node. It counts from the next {@link #update}. */
  public void observe(NodeObservation observation, GroupSettings options, Instant now) {
    Instant youngAfter = now.minus(options.provisionTimeout());
    if (log.wants(observation.node(), fingerprint, youngAfter)) {
      outdated |=
          log.add(
              observation.toEvidence(fingerprint, options, daemons, now),
              declared.map(NodeShape::labels).orElse(ImmutableMap.of()),
              youngAfter);
    }
  }

  /**
   * Whether the node lacks some label, resource, device or volume limit that the group's nodes are
   * expected to have.
   */
  public boolean isLackingOn(NodeShape node) {
    return correction
        .shape()
        .filter(
            shape ->
                !node.labels().keySet().containsAll(shape.labels().keySet())
                    || !shape.allocatable().minus(node.allocatable()).extended().isEmpty()
                    || node.devices().size() < shape.devices().size()
                    || !node.volumeLimits().keySet().containsAll(shape.volumeLimits().keySet()))
        .isPresent();
  }

  public void save(Consumer<Row> saved) {
    if (rows == null || outdated) {
      List<Row> written = new ArrayList<>();
      EvidenceRows.write(groupId, log.all(), correction.shape(), written::add);
      rows = written;
    }
    rows.forEach(saved);
  }

  /** Empty for a row that is not about a template. */
  public static Optional<Consumer<GroupTemplate>> parse(Row row) {
    if (!row.type().equals(EvidenceRows.ROW) && !row.type().equals(EvidenceRows.CONCLUSION_ROW)) {
      return Optional.empty();
    }
    Function<NodeShape, Evidence> stored = EvidenceRows.read(row);
    return Optional.of(
        template -> {
          Evidence evidence = stored.apply(template.lastRestored);
          template.lastRestored = evidence.shape();
          template.log.restore(evidence);
          template.outdated = true;
        });
  }

  /** GPU machines are mostly x86 even where the others are not. */
  private NodeShape withArchitecture(NodeShape shape) {
    return clusterArchitecture
        .filter(any -> shape.gpus() == 0 && !shape.labels().containsKey(KubeletLabels.ARCH))
        .map(architecture -> shape.toBuilder().label(KubeletLabels.ARCH, architecture).build())
        .orElse(shape);
  }

  /**
   * Until a node shows its NVLink partition, the group's nodes are taken to share one of their own.
   */
  private NodeShape withClique(NodeShape shape) {
    boolean unknown =
        !shape.labels().containsKey(GpuDevices.CLIQUE_LABEL)
            && shape.devices().stream()
                .anyMatch(device -> device.driver().equals(GpuDevices.NVLINK_DRIVER));
    return unknown
        ? shape.toBuilder().label(GpuDevices.CLIQUE_LABEL, "new-in-" + groupId).build()
        : shape;
  }

  private NodeShape lessDevicesOfDaemons(NodeShape shape) {
    List<PodShape> claiming =
        daemons.stream().filter(daemon -> daemon.deviceClaims().isPresent()).toList();
    if (claiming.isEmpty()) {
      return shape;
    }
    Room room = Room.empty(shape);
    for (PodShape daemon : claiming) {
      room = room.shape().admits(daemon) ? room.take(daemon) : room;
    }
    return shape.toBuilder().takenDevices(room.allocations()).build();
  }

  private List<Object> expectations() {
    return List.of(
        correction.healthyNodeShape(),
        correction
            .shape()
            .map(
                shape ->
                    List.of(
                        shape.labels(),
                        shape.allocatable().extended().keySet(),
                        shape.devices().size(),
                        shape.volumeLimits().keySet())));
  }
}
