package io.nodekeel.engine.internal.placement;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.cluster.Volume;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How many more volumes a node can attach. Immutable.
 *
 * @param left by driver; below zero if the node is over its limit
 * @param shared the attached volumes that further pods may use at no cost
 */
record VolumeRoom(ImmutableMap<String, Integer> left, ImmutableSet<Volume> shared) {

  private static final VolumeRoom UNLIMITED = new VolumeRoom(ImmutableMap.of(), ImmutableSet.of());

  static VolumeRoom of(NodeShape shape) {
    return shape.volumeLimits().isEmpty()
        ? UNLIMITED
        : new VolumeRoom(shape.volumeLimits(), ImmutableSet.of()).take(shape.takenVolumes());
  }

  /** The first driver that cannot attach what these add. One to which they add nothing passes. */
  @Nullable String scarceDriver(List<Volume> wanted) {
    for (int i = 0; i < wanted.size() && !left.isEmpty(); i++) {
      Volume volume = wanted.get(i);
      if (isAdded(volume)
          && addedTo(volume.driver(), wanted) > left.getOrDefault(volume.driver(), 0)) {
        return volume.driver();
      }
    }
    return null;
  }

  VolumeRoom take(List<Volume> wanted) {
    if (wanted.isEmpty() || left.isEmpty()) {
      return this;
    }
    return new VolumeRoom(
        Maps.toMap(left.keySet(), driver -> left.getOrDefault(driver, 0) - addedTo(driver, wanted)),
        Stream.concat(
                shared.stream(), wanted.stream().filter(volume -> !volume.sharedId().isEmpty()))
            .collect(toImmutableSet()));
  }

  private int addedTo(String driver, List<Volume> wanted) {
    int count = 0;
    for (Volume volume : wanted) {
      count += volume.driver().equals(driver) && isAdded(volume) ? 1 : 0;
    }
    return count;
  }

  private boolean isAdded(Volume volume) {
    return left.containsKey(volume.driver()) && !shared.contains(volume);
  }
}
