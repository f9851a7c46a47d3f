package io.nodekeel.examples.policy;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.primitives.Ints;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.api.cluster.ClusterState;
import io.nodekeel.api.cluster.GpuRequest;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.policy.ClusterSnapshot;
import io.nodekeel.api.policy.PolicyContext;
import io.nodekeel.api.policy.ScalingPlan;
import io.nodekeel.api.policy.ScalingPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Boots a pipeline's GPUs while its first stage still runs. A pipeline is the pods of one owner,
 * and its first stage says with a label how many GPUs the next will ask for.
 *
 * @param linger how long the room is kept once the first stage has ended
 */
record NextStage(ScalingPolicy usual, Duration linger) implements ScalingPolicy {
  static final String LABEL = "example.com/next-stage-gpus";

  /** The end is empty while the first stage runs. */
  private record Booking(int gpus, Optional<Instant> end) {}

  /** Its own class, so that it does not replace the memory of the usual policy. */
  private record Bookings(ImmutableSortedMap<String, Booking> byPipeline) {}

  @Override
  public ScalingPlan plan(ClusterSnapshot snapshot, PolicyContext context) {
    Bookings bookings = bookings(snapshot.cluster(), context);
    ClusterSnapshot withDemand = snapshot;
    for (Map.Entry<String, Booking> booked : bookings.byPipeline().entrySet()) {
      withDemand = withDemand.withCapacityRequest(request(booked.getKey(), booked.getValue()));
    }
    ScalingPlan.Builder plan = usual.plan(withDemand, context).toBuilder().memory(bookings);
    // Nothing in the cluster changes when a booking ends, so ask for a pass then.
    bookings.byPipeline().values().forEach(booking -> booking.end().ifPresent(plan::revisitAt));
    return plan.build();
  }

  private Bookings bookings(ClusterState cluster, PolicyContext context) {
    Map<String, Booking> bookings = new HashMap<>();
    context.memory(Bookings.class).ifPresent(last -> bookings.putAll(last.byPipeline()));
    bookings.replaceAll(
        (pipeline, booking) ->
            new Booking(
                booking.gpus(), booking.end().or(() -> Optional.of(context.now().plus(linger)))));
    bookings.values().removeIf(booking -> !booking.end().orElseThrow().isAfter(context.now()));

    List<Pod> running = cluster.nodes().stream().flatMap(node -> node.pods().stream()).toList();
    for (Pod pod : running) {
      Integer gpus = Ints.tryParse(pod.labels().getOrDefault(LABEL, ""));
      if (gpus != null && gpus > 0) {
        pipelineOf(pod)
            .ifPresent(pipeline -> bookings.put(pipeline, new Booking(gpus, Optional.empty())));
      }
    }
    // Once the next stage is here, it needs the room itself.
    Stream.concat(running.stream(), cluster.pendingPods().stream())
        .filter(pod -> pod.shape().gpus().devices() > 0)
        .forEach(pod -> pipelineOf(pod).ifPresent(bookings::remove));
    return new Bookings(ImmutableSortedMap.copyOf(bookings));
  }

  private static Optional<String> pipelineOf(Pod pod) {
    return pod.owner().map(owner -> pod.namespace() + "/" + owner.name());
  }

  private static CapacityRequest request(String pipeline, Booking booking) {
    String id = "next-stage/" + pipeline;
    PodShape shape = PodShape.of(Resources.NONE, GpuRequest.whole(booking.gpus()));
    return new CapacityRequest(
        id, CapacityRequest.Kind.BUFFER, List.of(Pod.builder(id, shape).build()));
  }
}
