package io.nodekeel.engine.internal.placement;

import static java.util.Objects.requireNonNull;

import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Bins in the order of a key, then of their position. Each subtree knows the most CPU, memory and
 * GPU that any of its bins has free, so a search passes over those that are too full. It is a treap
 * whose priorities follow from the positions, so that it needs no random numbers.
 */
final class BinTree {
  /** What a bin must have free at least. */
  record Wanted(long cpuMillis, long memoryBytes, long gpuShare) {}

  private static final class Entry {
    final Bin bin;
    final Room room;
    final long key;
    final int position;
    final int priority;
    @Nullable Entry left;
    @Nullable Entry right;
    long mostCpu;
    long mostMemory;
    long mostGpu;

    Entry(Bin bin, long key) {
      this.bin = bin;
      this.key = key;
      room = bin.room;
      position = bin.position;
      // Multiples of the golden ratio are spread evenly, which keeps the tree shallow.
      priority = position * 0x9E3779B9;
    }

    int compareTo(long otherKey, int otherPosition) {
      return key == otherKey
          ? Integer.compare(position, otherPosition)
          : Long.compare(key, otherKey);
    }

    Entry with(@Nullable Entry newLeft, @Nullable Entry newRight) {
      left = newLeft;
      right = newRight;
      mostCpu = room.cpuMillis();
      mostMemory = room.memoryBytes();
      mostGpu = room.freeGpuShare();
      include(left);
      include(right);
      return this;
    }

    private void include(@Nullable Entry child) {
      if (child != null) {
        mostCpu = Math.max(mostCpu, child.mostCpu);
        mostMemory = Math.max(mostMemory, child.mostMemory);
        mostGpu = Math.max(mostGpu, child.mostGpu);
      }
    }
  }

  private final ToLongFunction<Room> order;
  private @Nullable Entry root;

  BinTree(ToLongFunction<Room> order) {
    this.order = order;
  }

  void add(Bin bin) {
    root = insert(root, new Entry(bin, order.applyAsLong(bin.room)));
  }

  /** Call it before the bin's room changes. */
  void remove(Bin bin) {
    root = delete(root, order.applyAsLong(bin.room), bin.position);
  }

  /** The first bin that has what is wanted and passes the test. */
  @Nullable Bin first(Wanted wanted, Predicate<Bin> test) {
    return first(root, wanted, test);
  }

  private static @Nullable Bin first(@Nullable Entry top, Wanted wanted, Predicate<Bin> test) {
    for (Entry entry = top;
        entry != null && suffices(entry.mostCpu, entry.mostMemory, entry.mostGpu, wanted);
        entry = entry.right) {
      Bin earlier = first(entry.left, wanted, test);
      if (earlier != null) {
        return earlier;
      }
      Room room = entry.room;
      if (suffices(room.cpuMillis(), room.memoryBytes(), room.freeGpuShare(), wanted)
          && test.test(entry.bin)) {
        return entry.bin;
      }
    }
    return null;
  }

  private static boolean suffices(long cpuMillis, long memoryBytes, long gpuShare, Wanted wanted) {
    return cpuMillis >= wanted.cpuMillis()
        && memoryBytes >= wanted.memoryBytes()
        && gpuShare >= wanted.gpuShare();
  }

  private static Entry insert(@Nullable Entry top, Entry added) {
    if (top == null) {
      return added.with(null, null);
    } else if (top.compareTo(added.key, added.position) > 0) {
      Entry left = insert(top.left, added);
      return left.priority > top.priority
          ? left.with(left.left, top.with(left.right, top.right))
          : top.with(left, top.right);
    }
    Entry right = insert(top.right, added);
    return right.priority > top.priority
        ? right.with(top.with(top.left, right.left), right.right)
        : top.with(top.left, right);
  }

  private static @Nullable Entry delete(@Nullable Entry top, long key, int position) {
    int order = requireNonNull(top, "the bin is not in the tree").compareTo(key, position);
    if (order == 0) {
      return join(top.left, top.right);
    }
    return order > 0
        ? top.with(delete(top.left, key, position), top.right)
        : top.with(top.left, delete(top.right, key, position));
  }

  private static @Nullable Entry join(@Nullable Entry left, @Nullable Entry right) {
    if (left == null || right == null) {
      return left == null ? right : left;
    }
    return left.priority > right.priority
        ? left.with(left.left, join(left.right, right))
        : right.with(join(left, right.left), right.right);
  }
}
