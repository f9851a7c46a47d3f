package io.nodekeel.engine.internal.purchase;

import io.nodekeel.api.cluster.Pod;
import io.nodekeel.api.cluster.PodShape;
import io.nodekeel.engine.internal.placement.Room;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Pods that need new nodes, in classes of equal shape. */
public final class Demand {
  /** Beyond this, comparing every class with every other costs more than it gains. */
  private static final int MANY_CLASSES = 1000;

  private final List<PodShape> shapes = new ArrayList<>();
  private final List<List<Pod>> pods = new ArrayList<>();

  /** For each class, where its pods stand among all pods; lower is served first. */
  private final List<List<Integer>> ranks = new ArrayList<>();

  // What a pod of each class requests, for the innermost loops. Never written after construction.
  final double[] cpu;
  final double[] memory;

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
    cpu = new double[shapes.size()];
    memory = new double[shapes.size()];
    Arrays.setAll(cpu, podClass -> (double) shape(podClass).requests().cpuMillis());
    Arrays.setAll(memory, podClass -> (double) shape(podClass).requests().memoryBytes());
  }

  public int classes() {
    return shapes.size();
  }

  /** Whether it has so many classes that the search has to look at a part of them at a time. */
  boolean isDiverse() {
    return classes() > MANY_CLASSES;
  }

  boolean anyFits(Room room) {
    for (PodShape shape : shapes) {
      if (room.accepts(shape)) {
        return true;
      }
    }
    return false;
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
