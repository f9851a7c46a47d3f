package io.nodekeel.api.provider;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InstanceCacheTest {
  private static final Duration LAG = Duration.ofSeconds(30);

  private Instant now = Instant.EPOCH;
  private final InstantSource time = () -> now;
  private final InstanceCache cache = new InstanceCache(time.withZone(ZoneOffset.UTC), LAG);

  @Test
  void aListingThatFailsHalfwayLeavesTheLastOneWithItsAge() {
    list("a", 1, "i1");
    now = now.plusSeconds(60);

    cache.startListing().put("a", 0, List.of());

    assertThat(cache.group("a"))
        .contains(new InstanceCache.Contents(1, running("i1"), Instant.EPOCH));
  }

  @Test
  void findsInstancesAsTheyComeMoveAndGo() {
    list("a", 3, "i1", "i2", "i3");
    list("b", 1, "i2");
    list("a", 3, "i1", "i4", "i3");

    assertThat(Stream.of("i1", "i2", "i3", "i4").map(id -> cache.find(id).orElseThrow().groupId()))
        .containsExactly("a", "b", "a", "a");

    list("a", 1, "i3");
    cache.forget("b");

    assertThat(Stream.of("i1", "i2", "i3", "i4").filter(id -> cache.find(id).isPresent()))
        .containsExactly("i3");
  }

  @Test
  void aRepeatedDeletionDoesNotHideAnothersResizeForLonger() {
    list("a", 2, "i1", "i2");
    cache.recordDeleted("a", List.of("i1"));
    now = now.plus(LAG);

    cache.recordDeleted("a", List.of("i1"));
    list("a", 5, "i2");

    assertThat(contents().targetSize()).isEqualTo(5);
  }

  @Test
  void writesShowAtOnce() {
    list("a", 2, "i1", "i2");

    cache.recordDeleted("a", List.of("i1"));
    cache.recordCreated("a", List.of("i3", "i4"));

    assertThat(contents().targetSize()).isEqualTo(3);
    assertThat(contents().instances())
        .extracting(Instance::state)
        .containsExactly(
            Instance.State.DELETING,
            Instance.State.RUNNING,
            Instance.State.CREATING,
            Instance.State.CREATING);
    assertThat(cache.find("i4")).isPresent();
  }

  @Test
  void aRepeatedWriteCountsOnce() {
    list("a", 2, "i1", "i2");

    for (int i = 0; i < 2; i++) {
      cache.recordDeleted("a", List.of("i1", "unknown"));
    }

    assertThat(contents().targetSize()).isEqualTo(1);
  }

  @Test
  void aListingBegunBeforeAWriteNeverUndoesItHoweverLateItEnds() {
    list("a", 1, "i1");
    InstanceCache.Listing slow = cache.startListing().put("a", 1, running("i1"));
    cache.recordTarget("a", 5);
    now = now.plus(Duration.ofHours(1));

    slow.commit();

    assertThat(contents().targetSize()).isEqualTo(5);
  }

  @Test
  void aLaterListingThatDisagreesIsBelievedOnlyAfterTheLag() {
    list("a", 1, "i1");
    cache.recordDeleted("a", List.of("i1"));

    now = now.plus(LAG).minusMillis(1);
    list("a", 1, "i1");
    assertThat(contents().targetSize()).isZero();

    now = now.plusMillis(1);
    list("a", 1, "i1");
    assertThat(contents().targetSize()).isEqualTo(1);
    assertThat(contents().instances()).isEqualTo(running("i1"));
  }

  @Test
  void anOlderListingDoesNotReplaceANewerOne() {
    InstanceCache.Listing older = cache.startListing().put("a", 1, running("old"));
    list("a", 1, "new");

    older.commit();

    assertThat(contents().instances()).isEqualTo(running("new"));
  }

  @Test
  void refusesAWriteToAGroupThatWasNeverListed() {
    assertThatThrownBy(() -> cache.recordTarget("a", 1)).hasMessage("group a has not been listed");
  }

  private InstanceCache.Contents contents() {
    return cache.group("a").orElseThrow();
  }

  private void list(String group, int target, String... ids) {
    cache.startListing().put(group, target, running(ids)).commit();
  }

  private static ImmutableList<Instance> running(String... ids) {
    return Stream.of(ids)
        .map(id -> Instance.of(id, Instance.State.RUNNING))
        .collect(toImmutableList());
  }
}
