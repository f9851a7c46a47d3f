package io.nodekeel.engine.internal.policy.provisioning;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.engine.internal.policy.cost.Bill;
import io.nodekeel.engine.internal.purchase.Offer;
import java.util.ArrayList;
import java.util.List;

/** A node that might be bought, and the pods that would go on it. */
record PlannedNode(Offer offer, List<Pod> pods) {
  /**
   * The bill's nodes with an equal share of the pods each, where it is not known which go where.
   */
  static List<PlannedNode> sharing(Bill bill, List<Pod> pods) {
    long nodes = bill.nodes().size();
    List<PlannedNode> planned = new ArrayList<>();
    for (int i = 0; i < nodes; i++) {
      planned.add(
          new PlannedNode(
              bill.nodes().get(i),
              pods.subList(
                  (int) (i * (long) pods.size() / nodes), (int) ((i + 1L) * pods.size() / nodes))));
    }
    return planned;
  }
}
