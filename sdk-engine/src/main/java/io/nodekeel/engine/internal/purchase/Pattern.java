package io.nodekeel.engine.internal.purchase;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.ImmutableIntArray;

/**
 * One way to fill a node.
 *
 * @param podClasses the class of each pod, in an order in which they fit
 */
record Pattern(NodeFiller filler, ImmutableIntArray podClasses) {
  /** How many nodes these pods could fill in this way. */
  int timesAvailable(int[] left) {
    Multiset<Integer> perNode = HashMultiset.create(podClasses.asList());
    return podClasses.stream()
        .map(podClass -> left[podClass] / perNode.count(podClass))
        .min()
        .orElse(0);
  }
}
