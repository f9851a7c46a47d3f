package io.nodekeel.kubernetes.internal;

import io.fabric8.kubernetes.api.model.ObjectReference;

/**
 * A warning about one object.
 *
 * @param reason one word in upper camel case, as an event has
 */
public record Notice(ObjectReference subject, String reason, String message) {}
