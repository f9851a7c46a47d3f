package io.nodekeel.engine.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** The journal leaves room in a ConfigMap, whatever the groups are like. */
class JournalSizeTest {
  private static final String KEY = "engine.journal";
  private static final int ROOM = 700 << 10;

  private final StateStore store = StateStore.inMemory();
  private final Random random = new Random(1);
  private final List<Row> kept = new ArrayList<>();
  private final Journal.Section section =
      new Journal.Section() {
        @Override
        public void save(Consumer<Row> rows) {
          kept.forEach(rows);
        }

        @Override
        public Runnable parse(Row row) {
          return () -> kept.add(row);
        }
      };
  private Instant now = Instant.EPOCH;
  private Journal journal = newJournal();

  @Test
  void aSmallOneStaysPlain() throws IOException {
    kept.add(Row.of("timer", "t", Instant.EPOCH));

    assertThat(save()).isEmpty();

    assertThat(store.read(KEY)).contains("nodekeel-state 1\ntimer t 1970-01-01T00%3A00%3A00Z\n");
  }

  @Test
  void fiveHundredGroupsOfAHundredLabelsAreKeptWhole() throws IOException {
    addGroups(() -> "value-" + random.nextInt(10));
    List<Row> before = List.copyOf(kept);

    assertThat(save()).isEmpty();

    assertThat(restart()).isEqualTo(before);
  }

  @Test
  void whatWasLearnedIsLeftOutGroupByGroupUntilItFitsAgain() throws IOException {
    addGroups(() -> noise(2));

    assertThat(save()).singleElement().asString().contains("too large", "some groups' templates");

    List<Row> restored = restart();
    assertThat(subjects(restored, "timer")).hasSize(500);
    assertThat(subjects(restored, "backoff")).hasSize(500);
    assertThat(HashMultiset.create(subjects(restored, "evidence")).entrySet())
        .hasSizeBetween(100, 499)
        .allMatch(group -> group.getCount() == 2);
    assertThat(save()).isEmpty();
  }

  @Test
  void timersAndBackoffsGoLastAndTheProblemEndsWithTheExcess() throws IOException {
    for (int i = 0; i < 500; i++) {
      kept.add(Row.of("timer", "g" + i, Instant.EPOCH));
      kept.add(Row.of("unregistered", "g" + i, Instant.EPOCH, noise(200)));
    }
    assertThat(save()).singleElement().asString().contains("timeouts will start again");
    assertThat(subjects(new StoredRows(store, KEY).read(PackedRows::unpack).content(), "timer"))
        .hasSize(500);

    kept.subList(10, kept.size()).clear();

    assertThat(save()).isEmpty();
  }

  @Test
  void oneThatUnpacksWithoutBoundOrNotAtAllIsDamagedAndStays() throws IOException {
    ByteArrayOutputStream zeros = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(Base64.getUrlEncoder().wrap(zeros))) {
      for (int i = 0; i < 33; i++) {
        out.write(new byte[1 << 20]);
      }
    }
    String bomb = zeros.toString(UTF_8);
    for (String data : List.of(" " + bomb, " " + bomb.substring(0, 400), " *", " AAAA", "")) {
      String text = "nodekeel-state 1\npacked" + data + "\n";
      store.compareAndSet(KEY, store.read(KEY).orElse(null), text);
      journal = newJournal();

      assertThat(save()).singleElement().asString().contains("is damaged");
      assertThat(store.read(KEY)).contains(text);
    }
  }

  private void addGroups(Supplier<String> labelValues) {
    for (int i = 0; i < 500; i++) {
      List<String> fields = new ArrayList<>(List.of("g" + i));
      for (int label = 0; label < 100; label++) {
        fields.addAll(List.of("label", "example.com/feature-" + label, labelValues.get()));
      }
      kept.add(Row.of("evidence", fields.toArray()));
      kept.add(Row.of("evidence", "g" + i, "node"));
      kept.add(Row.of("backoff", "g" + i, Instant.EPOCH, "PT5M", "No capacity."));
      kept.add(Row.of("timer", "g" + i, Instant.EPOCH));
    }
  }

  private String noise(int longs) {
    return random.longs(longs).mapToObj(Long::toHexString).collect(Collectors.joining());
  }

  /** Returns the problems. */
  private List<Reason> save() throws IOException {
    Pass pass = nextPass();
    journal.load(pass);
    journal.touch();
    journal.save(pass);
    assertThat(store.read(KEY).orElseThrow().length()).isLessThan(ROOM);
    return pass.gatherProblems().lines();
  }

  private List<Row> restart() {
    kept.clear();
    journal = newJournal();
    journal.load(nextPass());
    return List.copyOf(kept);
  }

  private Pass nextPass() {
    now = now.plusSeconds(60);
    return new Pass(now, true, Duration.ofMinutes(1), decision -> {});
  }

  private Journal newJournal() {
    Calls calls = new Calls(Runnable::run, Duration.ofMinutes(1), text -> text, () -> {});
    return new Journal(store, calls, List.of(section));
  }

  private static List<String> subjects(List<Row> rows, String type) {
    return rows.stream().filter(row -> row.type().equals(type)).map(row -> row.text(0)).toList();
  }
}
