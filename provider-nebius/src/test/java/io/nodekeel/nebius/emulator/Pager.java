package io.nodekeel.nebius.emulator;

import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Serves one kind of listing in pages, as of some time ago if listings lag. */
final class Pager<T> {
  private static final int USUAL_PAGE = 50;
  private static final int LARGEST_PAGE = 1000;

  record Page<T>(List<T> items, String nextToken) {}

  /** Leaves items out, as pages that shift under a listing would. */
  Predicate<T> skipped = item -> false;

  boolean repeatsToken;

  private final Cloud cloud;
  private final Supplier<List<T>> source;
  private List<T> copy = List.of();
  private Instant copiedAt = Instant.EPOCH;
  private boolean copied;
  private boolean frozen;

  Pager(Cloud cloud, Supplier<List<T>> source) {
    this.cloud = cloud;
    this.source = source;
  }

  void setFrozen(boolean frozen) {
    copy();
    this.frozen = frozen;
  }

  Page<T> page(long size, String token) {
    if (size < 0 || size > (cloud.has(Quirk.LARGE_PAGES_ARE_REFUSED) ? 100 : LARGEST_PAGE)) {
      throw Errors.thrown(cloud.errors.badRequest("page_size", "is out of range"));
    }
    boolean lagging =
        copied && cloud.agenda.now().isBefore(copiedAt.plus(cloud.lengthOf(Delay.LISTING)));
    if (!copied || (token.isEmpty() && !frozen && !lagging)) {
      copy();
    }
    boolean overlap = cloud.has(Quirk.PAGES_OVERLAP);
    int most = overlap ? 3 : cloud.has(Quirk.PAGES_ARE_SMALL) ? 2 : LARGEST_PAGE;
    int from = Math.min(copy.size(), token.isEmpty() ? 0 : Integer.parseInt(token));
    int to = Math.min(copy.size(), from + Math.min(most, size == 0 ? USUAL_PAGE : (int) size));
    String next = to == copy.size() ? "" : String.valueOf(overlap && to - from > 1 ? to - 1 : to);
    return new Page<>(
        copy.subList(from, to).stream().filter(skipped.negate()).toList(),
        repeatsToken ? "0" : next);
  }

  private void copy() {
    copy = source.get();
    copiedAt = cloud.agenda.now();
    copied = true;
  }
}
