package io.nodekeel.kubernetes.internal.source;

import io.nodekeel.kubernetes.internal.kind.Kind;

/**
 * How a scheduler's bind requests are found. While they cannot be read, any of its pending pods may
 * be on its way to any node that could take it.
 *
 * @param schedulerName the {@code spec.schedulerName} of its pods
 * @param nodeLabel the label in which a request names its node
 */
public record BindingApi(Kind<Binding> kind, String schedulerName, String nodeLabel) {}
