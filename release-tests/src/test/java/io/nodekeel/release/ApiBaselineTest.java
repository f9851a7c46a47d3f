package io.nodekeel.release;

import static org.assertj.core.api.Assertions.assertThat;

import io.nodekeel.release.api.ApiText;
import io.nodekeel.release.api.Compatibility;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Each library against its {@code api.txt}, which {@code bin/api-baseline} renews through this. */
class ApiBaselineTest {
  @ParameterizedTest(name = "{0}")
  @FieldSource("io.nodekeel.release.Library#ALL")
  void theApiBreaksNothingAndIsRecorded(Library library, @TempDir Path scratch) throws IOException {
    Path baseline = library.resolve("api.txt");
    String api = ApiText.of(library.resolve("target/classes"));

    if (!Boolean.getBoolean("nodekeel.api.allowBreaks")) {
      assertThat(Compatibility.breaks(Files.readString(baseline), api, scratch))
          .as("what %s breaks; if that is meant, run bin/api-baseline --allow-breaks", library)
          .isEmpty();
    }
    if (Boolean.getBoolean("nodekeel.api.renew")) {
      Files.writeString(baseline, api);
    }
    assertThat(baseline)
        .as("the API of %s has grown; if that is meant, run bin/api-baseline", library)
        .hasContent(api);
  }
}
