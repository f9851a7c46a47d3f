package io.nodekeel.engine.internal.purchase;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Pods that need new nodes, in classes of equal shape. */
public final class Demand {
  private final List<PodShape> shapes = new ArrayList<>();
  private final List<List<Pod>> pods = new ArrayList<>();

  /** For each class, where its pods stand among all pods; lower is served first. */
  private final List<List<Integer>> ranks = new ArrayList<>();

  /** Sorts pods, given in the order in which they should be served, into classes. */
  public Demand(List<Pod> ordered) {
    Map<PodShape, Integer> classOf = new HashMap<>();
    for (int rank = 0; rank < ordered.size(); rank++) {
      Pod pod = ordered.get(rank);
      int podClass =
          classOf.computeIfAbsent(
              pod.shape(),
              shape -> {
                shapes.add(shape);
                pods.add(new ArrayList<>());
                ranks.add(new ArrayList<>());
                return shapes.size() - 1;
              });
      pods.get(podClass).add(pod);
      ranks.get(podClass).add(rank);
    }
  }

  public int classes() {
    return shapes.size();
  }

  public PodShape shape(int podClass) {
    return shapes.get(podClass);
  }

  public List<Pod> pods(int podClass) {
    return pods.get(podClass);
  }

  int[] counts() {
    return pods.stream().mapToInt(List::size).toArray();
  }

  /** The rank of the first pod that is left out when {@code leftOut} of the class are. */
  int firstRankLeftOut(int podClass, int leftOut) {
    List<Integer> classRanks = ranks.get(podClass);
    return classRanks.get(classRanks.size() - leftOut);
  }
}
