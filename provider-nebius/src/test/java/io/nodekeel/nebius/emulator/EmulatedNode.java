package io.nodekeel.nebius.emulator;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.nodekeel.api.cluster.Resources;
import io.nodekeel.api.cluster.Taint;

/**
 * An instance that runs and has joined, with what its Node object would say.
 *
 * @param conditions the types of Nebius's own conditions that are true
 */
public record EmulatedNode(
    String name,
    String providerId,
    String groupId,
    ImmutableMap<String, String> labels,
    ImmutableList<Taint> taints,
    int vcpus,
    int memoryGib,
    int gpus,
    Resources allocatable,
    ImmutableSet<String> conditions) {}
