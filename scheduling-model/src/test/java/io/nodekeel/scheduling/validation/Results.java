package io.nodekeel.scheduling.validation;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/**
 * A result in one line: the path of each error, then that of each warning after a question mark.
 */
final class Results {
  private Results() {}

  static String summary(ValidationResult result) {
    String paths =
        Stream.concat(
                result.errors().stream().map(error -> error.path().toString()),
                result.warnings().stream().map(warning -> "?" + warning.path()))
            .collect(joining(" "));
    return paths.isEmpty()
        ? "ok"
        : paths.replace("spec.", "").replace("subGroups[", "[").replace("metadata.annotations", "");
  }
}
