package io.nodekeel.kubernetes.internal.source;

import io.nodekeel.kubernetes.internal.kind.Kind;
import java.util.Map;

/**
 * A change to the status of a request's object.
 *
 * @param version of the API, in which the object was read
 * @param resourceVersion the one on which the change is based; it is refused for any other
 * @param status a JSON merge patch
 * @param transition whether a condition changes its status, and not only its words
 */
public record StatusUpdate(
    Kind<?> kind,
    String version,
    String key,
    String resourceVersion,
    Map<String, ?> status,
    boolean transition) {}
