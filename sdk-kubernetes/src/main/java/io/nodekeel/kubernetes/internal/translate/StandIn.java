package io.nodekeel.kubernetes.internal.translate;

import io.nodekeel.api.cluster.PodShape;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What the stand-ins made from one template have in common.
 *
 * @param queue the one that the template names
 */
public record StandIn(
    PodShape shape,
    int priority,
    Optional<String> queue,
    OptionalDouble gpuCharge,
    Optional<String> hindrance) {}
