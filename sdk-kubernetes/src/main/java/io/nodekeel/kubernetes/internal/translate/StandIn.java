package io.nodekeel.kubernetes.internal.translate;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.api.cluster.Preference;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * What the stand-ins made from one template have in common.
 *
 * @param queue the one that the template names
 * @param protection why the template forbids eviction
 */
public record StandIn(
    PodShape shape,
    int priority,
    Optional<String> queue,
    OptionalDouble gpuCharge,
    Optional<String> hindrance,
    Pod.Spot spot,
    Pod.Scoring scoring,
    Optional<String> protection,
    ImmutableList<Preference> preferences,
    ImmutableSet<String> preferenceTags) {}
