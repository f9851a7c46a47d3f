package io.nodekeel.cli.record;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the files of a recording. */
final class RecordedFiles {
  private RecordedFiles() {}

  /** Those columns of each row, with a space between them. */
  static List<String> rows(Path file, String... columns) throws IOException {
    List<List<String>> table =
        Lists.transform(Files.readAllLines(file), Splitter.on(',')::splitToList);
    return table.stream()
        .skip(1)
        .map(
            row ->
                Stream.of(columns)
                    .map(column -> row.get(table.get(0).indexOf(column)))
                    .collect(Collectors.joining(" ")))
        .toList();
  }
}
