package io.nodekeel.gcp.emulator;

import com.google.common.collect.ImmutableMap;

/** A running VM, with what its kubelet would report. */
public record EmulatedVm(
    String name,
    String providerId,
    String groupId,
    String template,
    ImmutableMap<String, String> labels,
    int vcpus,
    int memoryMib,
    int gpus) {}
