package io.nodekeel.simulator.internal.workload;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import io.nodekeel.simulator.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Each reader, on its sample file saved in other ways and damaged. */
class SavedTablesTest {
  enum Sample {
    JOBS(JobsFile::read),
    GROUPS(GroupsFile::read),
    QUEUES(
        file ->
            QueuesFile.read(file).stream()
                .map(it -> List.of(it.name(), it.parent(), it.limit(), it.nonPreemptibleLimit()))
                .toList());

    @SuppressWarnings("ImmutableEnumChecker") // The readers have no state.
    final Function<Path, List<?>> reader;

    Sample(Function<Path, List<?>> reader) {
      this.reader = reader;
    }

    String text() throws IOException {
      String name = "format-0.1/" + name().toLowerCase(Locale.ROOT) + ".csv";
      return Resources.toString(Resources.getResource(InputException.class, name), UTF_8);
    }
  }

  private Path file;

  @BeforeProperty
  void createFile() throws IOException {
    file = Files.createTempFile("table", ".csv");
  }

  @AfterProperty
  void deleteFile() throws IOException {
    Files.delete(file);
  }

  @Property(seed = "1", tries = 300)
  void anyMixOfSavingHabitsGivesTheSameResult(@ForAll Sample sample, @ForAll Random habits)
      throws IOException {
    List<?> expected = sample.reader.apply(Files.writeString(file, sample.text()));

    String text = saved(sample.text(), habits);
    Files.writeString(
        file, text, text.startsWith("\uFEFF") && habits.nextBoolean() ? UTF_16LE : UTF_8);

    assertThat(sample.reader.apply(file)).as(text).isNotEmpty().isEqualTo(expected);
  }

  @Property(seed = "2", tries = 1500)
  void anyDamageGivesAResultOrOneLineWithItsPlace(
      @ForAll Sample sample,
      @ForAll Random place,
      @ForAll @IntRange(max = 5) int cut,
      @ForAll("scraps") List<String> scraps)
      throws IOException {
    StringBuilder text = new StringBuilder(sample.text());
    int at = place.nextInt(text.length());
    Files.writeString(file, text.replace(at, at + cut, String.join("", scraps)));

    try {
      assertThat(sample.reader.apply(file)).hasSizeLessThan(4);
    } catch (InputException e) {
      assertThat(e.getMessage().replace(file.toString(), "")).matches(":\\d+:\\d+: \\P{Cntrl}+");
    }
  }

  @Provide
  Arbitrary<List<String>> scraps() {
    return Arbitraries.of(
            ",",
            ";",
            "\t",
            "\n",
            "\r",
            "\"",
            "'",
            "|",
            "=",
            ":",
            "*",
            "-",
            ".",
            " ",
            "0",
            "9",
            "e999",
            "e-999",
            "9999999999",
            "NaN",
            "\0",
            "\u001b",
            "\uFEFF",
            "\uD83D\uDE00")
        .list()
        .ofMaxSize(3);
  }

  private static String saved(String original, Random habits) throws IOException {
    boolean decimalComma = habits.nextBoolean();
    boolean upperCase = habits.nextBoolean();
    long order = habits.nextLong();
    String newline = List.of("\n", "\r\n", "\r").get(habits.nextInt(3));
    CSVFormat format =
        CSVFormat.DEFAULT.builder().setDelimiter(",;\t".charAt(habits.nextInt(3))).get();
    StringBuilder text = new StringBuilder(habits.nextBoolean() ? "\uFEFF" : "");
    text.append(habits.nextBoolean() ? "Capacity, by name; week 12" + newline : "");
    try (CSVParser rows = CSVParser.parse(original, CSVFormat.DEFAULT)) {
      for (CSVRecord row : rows) {
        List<String> cells = new ArrayList<>(row.toList());
        cells.add("an \"extra\", long;\ncolumn");
        if (row.getRecordNumber() == 1 && upperCase) {
          cells.replaceAll(name -> name.toUpperCase(Locale.ROOT));
        } else if (decimalComma) {
          cells.replaceAll(cell -> cell.replace('.', ','));
        }
        Collections.shuffle(cells, new Random(order));
        text.append(format.format(cells.toArray())).append(newline.repeat(1 + habits.nextInt(2)));
      }
    }
    return text.toString();
  }
}
