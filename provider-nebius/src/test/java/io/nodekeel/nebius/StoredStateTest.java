package io.nodekeel.nebius;

import static io.nodekeel.nebius.Rig.deletion;
import static io.nodekeel.nebius.Rig.errorOf;
import static io.nodekeel.nebius.Rig.h100;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.io.Resources;
import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.api.provider.NodeGroup;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.nebius.emulator.Method;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What released versions have stored, and the labels that they have set, must be read by all later
 * ones. Add samples when a format grows, and never edit one.
 */
class StoredStateTest {
  @AutoClose private final Rig rig = new Rig();
  private final String id = rig.manage(h100("train").fixedCount(3));
  private final String key = "nebius.removal." + id;
  private final List<String> all = rig.instances(id);

  @Test
  void aRemovalIsResumedWhenTheEngineRepeatsIt() throws IOException, CloudException {
    rig.store.compareAndSet(key, null, sample("removal.json"));
    NodeGroup group = rig.connect(id);
    assertThat(group.refresh().growthPause()).isPresent();

    group.delete(Deletion.of(List.of(all.get(2)), "5f0c2a1e"));
    rig.run(group, Duration.ofMinutes(10));

    assertThat(rig.instances(id)).isEqualTo(all.subList(0, 2));
    assertThat(rig.takeCalls(Method.DELETE_INSTANCE)).hasSize(1);
    assertThat(rig.store.read(key)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"3, true", "2, false"})
  void theCountThatWasSentTellsOurLossFromAnothers(int count, boolean alarm)
      throws IOException, CloudException {
    rig.store.compareAndSet(key, null, sample("removal-lowered.json"));
    rig.nebius.resize(id, count);
    rig.nebius.deleteInstance(all.get(0));

    rig.connect(id).advance();

    assertThat(rig.nebius.group(id).labels().containsKey("nodekeel-alarm")).isEqualTo(alarm);
    assertThat(rig.store.read(key)).isEmpty();
  }

  @Test
  void aRemovalOfANewerFormatIsNeverOverwritten() throws IOException, CloudException {
    String newer = sample("removal.json").replace("\"format\":1", "\"format\":2");
    rig.store.compareAndSet(key, null, newer);
    NodeGroup group = rig.connect(id);

    assertThat(errorOf(group::advance).message()).contains("later release");
    assertThat(errorOf(() -> group.delete(deletion(all.get(0)))).message())
        .contains("later release");

    assertThat(rig.store.read(key)).contains(newer);
    assertThat(rig.takeChanges()).isEmpty();
  }

  @Test
  void aResizeThatWasSentForAnEarlierVersionIsNotSentAgain() throws IOException, CloudException {
    rig.store.compareAndSet("nebius.resizes." + id, null, sample("resizes.json"));
    NodeGroup group = rig.connect(id);

    assertThat(errorOf(() -> group.grow(Resize.of(3, 4, "9d41c7aa"))).message())
        .contains("first sent");
    group.grow(Resize.of(3, 4, "another"));

    assertThat(rig.takeChanges()).hasSize(1);
  }

  @Test
  void theLabelsGiveTheBoundsAndHoldShrinking() throws IOException, CloudException {
    rig.nebius.setLabels(id, labels());
    rig.unset("groups." + id + ".max-size");
    rig.set("groups." + id + ".adopt", true);

    GroupState state = rig.connect(id).refresh();

    assertThat(List.of(state.minSize(), state.maxSize())).containsExactly(2, 7);
    assertThat(state.shrinkPause()).get().asString().contains("computeinstance-e00lost");
  }

  @Test
  void labelsOfANewerFormatAreNeverOverwritten() throws IOException, CloudException {
    Map<String, String> newer = Maps.transformValues(labels(), text -> text.replace("v1-", "v2-"));
    rig.nebius.setLabels(id, newer);
    rig.set("groups." + id + ".hand-back", true);
    NodeGroup group = rig.connect(id);

    assertThat(errorOf(() -> rig.run(group, Duration.ofMinutes(1))).message())
        .contains("v1-MIN-MAX");

    assertThat(rig.nebius.group(id).labels()).isEqualTo(newer);
    assertThat(rig.takeChanges()).isEmpty();
  }

  private Map<String, String> labels() throws IOException {
    return Splitter.on('\n')
        .omitEmptyStrings()
        .withKeyValueSeparator('=')
        .split(sample("labels.txt"));
  }

  /** The emulator chooses the instances' ids, so samples name them VM0, VM1 and so on. */
  private String sample(String name) throws IOException {
    String text = Resources.toString(Resources.getResource("stored-state/format-1/" + name), UTF_8);
    for (int i = 0; i < all.size(); i++) {
      text = text.replace("VM" + i, all.get(i).substring("nebius://".length()));
    }
    return text;
  }
}
