package io.nodekeel.engine.internal.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.nodekeel.api.provider.Deletion;
import io.nodekeel.api.provider.Resize;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.internal.group.change.Intent;
import io.nodekeel.engine.internal.group.growth.GroupHistory;
import io.nodekeel.engine.internal.refusal.SchedulerRefusals;
import io.nodekeel.engine.internal.state.Row;
import io.nodekeel.engine.internal.state.StoredRows;
import io.nodekeel.engine.internal.state.Timers;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.NotEmpty;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

class StoredRowsPropertiesTest {
  private static final String KEY = "key";

  @Property(seed = "1", tries = 300)
  void anyWordsComeBackAsTheyWereStored(@ForAll("rows") List<Row> rows) throws IOException {
    StoredRows stored = new StoredRows(StateStore.inMemory(), KEY);

    stored.overwrite(rows);

    assertThat(stored.read(read -> read).content()).isEqualTo(rows);
  }

  @Property(seed = "2", tries = 300)
  void anIntentComesBackAsItWasStored(@ForAll("intents") Intent intent) throws IOException {
    StoredRows stored = new StoredRows(StateStore.inMemory(), KEY);

    stored.overwrite(List.of(intent.toRow()));

    Intent read = stored.read(rows -> Intent.fromRow(rows.get(0))).content();
    assertThat(read.toRow()).isEqualTo(intent.toRow());
    assertThat(read.createdAt()).isEqualTo(intent.createdAt());
    assertThat(read.key()).isEqualTo(intent.key());
  }

  @Property(seed = "3", tries = 2000)
  void aGarbledRowIsReadOrCalledDamaged(@ForAll("garbled") String line) throws IOException {
    StateStore store = StateStore.inMemory();
    store.compareAndSet(KEY, null, "nodekeel-state 1\n" + line + "\n");
    List<Function<Row, ?>> parsers =
        List.of(
            Intent::fromRow,
            GroupHistory::parse,
            new Timers()::parse,
            new SchedulerRefusals()::parse);

    for (Function<Row, ?> parser : parsers) {
      try {
        assertThat(new StoredRows(store, KEY).read(rows -> parser.apply(rows.get(0)))).isNotNull();
      } catch (IOException e) {
        assertThat(e).hasMessageContaining("'key' is damaged");
      }
    }
  }

  @Property(seed = "4", tries = 300)
  void textUnderAnyOtherHeaderIsNeverOverwritten(
      @ForAll @NotEmpty @StringLength(max = 3) String suffix,
      @ForAll @Size(max = 3) List<String> lines)
      throws IOException {
    String text = "nodekeel-state 1" + suffix.replace('\n', '0') + "\n" + String.join("\n", lines);
    StateStore store = StateStore.inMemory();
    store.compareAndSet(KEY, null, text);

    assertThatThrownBy(() -> new StoredRows(store, KEY).overwrite(List.of()))
        .hasMessageContaining("newer release");
    assertThat(store.read(KEY)).contains(text);
  }

  @Provide
  Arbitrary<List<Row>> rows() {
    return words()
        .list()
        .ofMaxSize(5)
        .map(all -> Row.of("type", all.toArray()))
        .list()
        .ofMaxSize(4);
  }

  @Provide
  Arbitrary<Intent> intents() {
    Arbitrary<String> names = words().map(word -> "k" + word);
    return Combinators.combine(
            names,
            Arbitraries.longs().between(0, 1L << 45).map(Instant::ofEpochMilli),
            Arbitraries.integers().between(0, 100_000),
            names.set().ofMaxSize(3))
        .as(
            (key, time, from, victims) ->
                victims.isEmpty()
                    ? new Intent.Resizing(Resize.of(from, from + 1, key).atomically(), time)
                    : new Intent.Deleting(Deletion.of(victims, key), time));
  }

  /** A sound row of each kind with one word replaced, and cut short. */
  @Provide
  Arbitrary<String> garbled() {
    String time = "2030-01-01T00%3A00%3A00Z";
    return Combinators.combine(
            Arbitraries.of(
                "resize k " + time + " 1 2 false",
                "delete k " + time + " a b",
                "timer t " + time,
                "backoff g " + time + " PT5M cause",
                "ordered g " + time + " 2",
                "unregistered g " + time + " a",
                "shortage g " + time + " 2",
                "losses g " + time + " 2 true",
                "boot g PT4M",
                "refusing 1 " + time + " n",
                "refused p 1 " + time + " ON_TRIAL p " + time + " 0 false " + time + " 1 g",
                "evidence g b n " + time + " " + time + " WATCHED 0 0 0 1 1 1 1 1 gpu label k v",
                "template g b n "
                    + time
                    + " 1 1 1 1 1 gpu resource r 1 label k v taint k%3Dv NoSchedule"),
            Arbitraries.integers().between(0, 20),
            Arbitraries.of(
                "", "%", "%zz", "-1", "0", "99999999999999999999", "1e9", "PT", "x", time),
            Arbitraries.integers().between(1, 40))
        .as(
            (sound, place, word, length) -> {
              List<String> words = new ArrayList<>(Splitter.on(' ').splitToList(sound));
              words.set(place % words.size(), word);
              return String.join(" ", words.subList(0, Math.min(length, words.size())));
            });
  }

  private static Arbitrary<String> words() {
    return Arbitraries.oneOf(
        Arbitraries.strings().ofMaxLength(8),
        Arbitraries.strings().withChars(" \n\r%+=a").ofMaxLength(4));
  }
}
