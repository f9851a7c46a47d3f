package io.nodekeel.nebius.emulator;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.protobuf.ByteString;

/**
 * A group as it is stored.
 *
 * @param autoscaling the minimum and maximum; empty for a fixed count
 * @param restOfSpec the spec without its size, fields that no client knows included
 * @param instances provider IDs, oldest first
 */
public record GroupView(
    int target,
    ImmutableList<Integer> autoscaling,
    ImmutableMap<String, String> labels,
    long resourceVersion,
    ByteString restOfSpec,
    ImmutableList<String> instances) {}
