package io.nodekeel.cli.record;

import com.google.common.collect.Lists;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.Queue;
import io.nodekeel.cli.output.Figures;
import io.nodekeel.cli.output.PlainText;
import io.nodekeel.kubernetes.internal.api.ReadFailure;
import io.nodekeel.kubernetes.internal.parse.ObjectParser;
import io.nodekeel.kubernetes.internal.view.ClusterView;
import io.nodekeel.simulator.internal.workload.WorkloadExport;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes the pods, nodes, groups and queues of a watched cluster to a workload folder. Thread-safe.
 */
final class WorkloadRecorder {
  /** The largest workload that a replay accepts. */
  private static final long MOST_PODS = 1_000_000;

  private static final long MOST_BYTES = 64L << 20;

  private final Clock clock;
  private final Instant start;
  private final RecordedFleet fleet;
  private final RecordFolder folder;
  private final Caveats caveats = new Caveats();
  private final PodTracker tracker;
  private final JobLines lines;
  private final NodeTracker nodes;
  private final Map<String, Queue> queues = new TreeMap<>();

  /** The first cause for each kind that could not be read at some time. */
  private final Map<String, String> unreadableKinds = new TreeMap<>();

  private @Nullable String firstRequest;
  private Optional<ClusterState> lastState = Optional.empty();
  private @Nullable Instant firstGap;

  WorkloadRecorder(
      Clock clock,
      ObjectParser parser,
      ClusterView view,
      RecordedFleet fleet,
      RecordFolder folder) {
    this.clock = clock;
    this.fleet = fleet;
    this.folder = folder;
    start = clock.instant().truncatedTo(ChronoUnit.SECONDS);
    tracker = new PodTracker(start, parser, new PodSimplifier(view, fleet), caveats);
    lines = new JobLines(start, caveats);
    nodes = new NodeTracker(start);
  }

  /** Runs {@code update} under the lock, with the tracked pods and the current time. */
  synchronized void updatePods(BiConsumer<PodTracker, Instant> update) {
    update.accept(tracker, clock.instant());
  }

  synchronized void observe(ClusterState state) {
    if (!lastState.equals(Optional.of(state))) {
      lastState = Optional.of(state);
      nodes.observe(state.nodes(), fleet.observe(state), clock.instant());
      queues.putAll(state.queues());
      if (firstRequest == null && !state.capacityRequests().isEmpty()) {
        firstRequest = state.capacityRequests().get(0).id();
      }
    }
  }

  synchronized void noteGap(Instant since) {
    if (firstGap == null) {
      firstGap = since.truncatedTo(ChronoUnit.SECONDS);
    }
  }

  synchronized void noteUnreadable(ReadFailure failure) {
    unreadableKinds.putIfAbsent(failure.kind().toString(), failure.cause());
  }

  /** Writes the jobs that have ended. */
  synchronized void save() throws IOException {
    write(tracker.takeEnded(clock.instant()));
  }

  /** Writes all that is left, and returns the notes. */
  synchronized List<String> finish() throws IOException {
    nodes.observe(List.of(), Map.of(), clock.instant());
    write(tracker.takeAll(clock.instant()));
    return notes();
  }

  synchronized boolean hasNodes() {
    return nodes.hasLines();
  }

  synchronized boolean hasQueues() {
    return !queues.isEmpty();
  }

  private void write(List<List<PodRun>> runGroups) throws IOException {
    // Write the groups first, so that every job on disk has a group on disk that it fits.
    folder.put(RecordFolder.GROUPS, WorkloadExport.groups(fleet.groups(), RecordedFleet.BOOT));
    if (hasQueues()) {
      // A replay refuses a parent that is missing.
      Map<String, Queue> tree = new TreeMap<>(queues);
      queues
          .values()
          .forEach(
              queue ->
                  queue
                      .parent()
                      .ifPresent(parent -> tree.putIfAbsent(parent, Queue.named(parent))));
      folder.put(RecordFolder.QUEUES, WorkloadExport.queues(tree.values()));
    }
    folder.appendJobs(runGroups.stream().map(lines::of).collect(Collectors.joining()));
    folder.appendNodes(nodes.takeEnded());
    folder.put(RecordFolder.NOTES, String.join("\n", notes()) + "\n");
  }

  private List<String> notes() throws IOException {
    List<String> notes = new ArrayList<>();
    notes.add(
        "Recorded from "
            + start
            + ". Jobs: "
            + Figures.count(lines.jobs())
            + ". Pods: "
            + Figures.count(lines.pods())
            + ".");
    if (lines.pods() > MOST_PODS || folder.jobBytes() > MOST_BYTES) {
      notes.add("That is more than one replay reads; split jobs.csv.");
    }
    if (firstGap != null) {
      notes.add(
          "The cluster was out of reach, first at "
              + firstGap
              + ". Pods that were both made and deleted meanwhile may be missing.");
    }
    unreadableKinds.forEach(
        (kind, cause) ->
            notes.add(
                "Could not read %s: %s. The files lack what those objects say of the pods and nodes."
                    .formatted(kind, cause)));
    if (firstRequest != null) {
      notes.add(
          "Requests for room, such as "
              + firstRequest
              + ", are no jobs in the files. Pods that consume a ProvisioningRequest count as submitted when it was.");
    }
    notes.addAll(caveats.sentences());
    nodes.caveat().ifPresent(notes::add);
    notes.addAll(fleet.assumptions());
    return Lists.transform(notes, PlainText::line);
  }
}
