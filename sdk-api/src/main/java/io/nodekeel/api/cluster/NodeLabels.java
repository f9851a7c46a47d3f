package io.nodekeel.api.cluster;

/** The node labels that have a meaning to Nodekeel. */
public final class NodeLabels {
  /** The availability zone. */
  public static final String ZONE = "topology.kubernetes.io/zone";

  /**
   * Makes each node a topology domain of its own. On a node that is yet to be bought it is empty.
   */
  public static final String HOSTNAME = "kubernetes.io/hostname";

  /** Not a real label: a cluster adds it so that selectors can choose nodes by name. */
  public static final String NAME = "metadata.name";

  /** The GPU interconnect, such as an InfiniBand cluster, that the node is attached to. */
  public static final String GPU_FABRIC = "nodekeel.io/gpu-fabric";

  /** The GPU model, such as {@code H100}. */
  public static final String GPU_MODEL = "nodekeel.io/gpu-model";

  /** The id of the node's group. */
  public static final String NODE_GROUP = "nodekeel.io/node-group";

  private NodeLabels() {}
}
