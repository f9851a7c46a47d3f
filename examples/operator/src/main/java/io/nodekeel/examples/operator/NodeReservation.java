package io.nodekeel.examples.operator;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

/** Asks that a group keep a number of nodes for as long as this object exists. */
@Group("examples.nodekeel.io")
@Version("v1")
@SuppressWarnings("serial") // It is only ever written as JSON.
public final class NodeReservation extends CustomResource<NodeReservation.Spec, Void>
    implements Namespaced {
  /** How many nodes of which group. */
  public record Spec(String group, int nodes) {}
}
