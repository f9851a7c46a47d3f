package io.nodekeel.kubernetes.internal.source;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.CapacityRequest;
import io.nodekeel.kubernetes.internal.kind.Kind;
import io.nodekeel.kubernetes.internal.objects.PodTemplateInfo;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one object asks room for.
 *
 * @param id unique across all sources, and shown to users: see {@link #idOf}
 * @param group gives the stand-ins their gang, queue, priority and hindrance, whatever group their
 *     templates name. If it has no queue, one that a template names applies.
 * @param booked whether its room has been promised, so that it is served before other requests
 * @param until when the passing of time changes it
 */
public record RequestState(
    String id,
    CapacityRequest.Kind kind,
    Instant createdAt,
    ImmutableList<StandIns> standIns,
    PodGroupState group,
    boolean booked,
    @Nullable Instant until) {
  /** Anyone who may write a request can state any count, and each stand-in takes memory. */
  public static final int MAX_PODS = 16_384;

  /**
   * So many pods of one template.
   *
   * @param podSet one of the group's, and unique within the request
   */
  public record StandIns(String podSet, PodTemplateInfo template, int count) {}

  /** A request for nodes that does not change with time. */
  public static RequestState provision(
      String id, Instant createdAt, List<StandIns> standIns, PodGroupState group) {
    return new RequestState(
        id,
        CapacityRequest.Kind.PROVISION,
        createdAt,
        ImmutableList.copyOf(standIns),
        group,
        /* booked= */ false,
        null);
  }

  /** A request that gets no room, and is answered with the cause. */
  public static RequestState held(
      String id, CapacityRequest.Kind kind, Instant createdAt, String cause) {
    return new RequestState(
        id,
        kind,
        createdAt,
        ImmutableList.of(),
        PodGroupState.builder().hindrance(cause).build(),
        /* booked= */ false,
        null);
  }

  /** Such as {@code provisioningrequest/ml/train}. */
  public static String idOf(Kind<?> kind, String key) {
    return Ascii.toLowerCase(kind.name()) + "/" + key;
  }
}
