package io.nodekeel.cli.logging;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Ticker;
import io.nodekeel.api.config.Settings;
import io.nodekeel.cli.output.PlainText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;

class ServiceLoggerTest {
  private final PrintStream original = System.err;
  private final ByteArrayOutputStream written = new ByteArrayOutputStream();
  private Duration now = Duration.ZERO;
  private final RepeatFilter repeats =
      new RepeatFilter(
          new Ticker() {
            @Override
            public long read() {
              return now.toNanos();
            }
          });

  @BeforeEach
  void capture() {
    System.setErr(PlainText.guard(new PrintStream(written, true, UTF_8)));
    ServiceLog.configure(Settings.of(Map.of("log.format", "json")));
  }

  @AfterEach
  void restore() {
    ServiceLog.configure(Settings.EMPTY);
    System.setErr(original);
  }

  @Test
  void anyMessageAndItsTraceAreOneLineOfJson() throws IOException {
    String hostile = "a \"pod\" {}\nERROR \u001b[2J \u202e é";
    log("io.nodekeel.Test", Level.ERROR, hostile, new IOException("broken"));
    assertThat(lines())
        .singleElement()
        .satisfies(
            line -> {
              assertThat(line.get("message").asText()).isEqualTo(hostile);
              assertThat(line.get("exception").asText()).contains("broken", "\tat ");
            });
  }

  @Test
  void aWarningRepeatsOnceAMinuteWithACountAndNoOtherLineIsHeldBack() throws IOException {
    for (int second = 0; second <= 60; second += 10) {
      now = Duration.ofSeconds(second);
      log(
          "io.fabric8.Elector",
          Level.WARN,
          "Cannot renew",
          new IllegalStateException(new IOException("refused")));
    }
    log("io.fabric8.Elector", Level.WARN, "Something else", null);
    log("io.nodekeel.Test", Level.INFO, "GROW a", null);
    log("io.nodekeel.Test", Level.INFO, "GROW a", null);

    assertThat(lines())
        .noneMatch(line -> line.has("exception"))
        .map(line -> line.get("message").asText() + " " + line.path("repeated").asInt())
        .containsExactly(
            "Cannot renew (java.io.IOException: refused) 0",
            "Cannot renew (java.io.IOException: refused) 5",
            "Something else 0",
            "GROW a 0",
            "GROW a 0");
  }

  /** Past the check of the level, which the build turns off. */
  private void log(String logger, Level level, String message, Throwable thrown) {
    new ServiceLogger(logger, repeats)
        .handleNormalizedLoggingCall(level, null, "{}", new Object[] {message}, thrown);
  }

  private List<JsonNode> lines() throws IOException {
    List<JsonNode> lines = new ArrayList<>();
    for (String line : written.toString(UTF_8).lines().toList()) {
      lines.add(new JsonMapper().readTree(line));
    }
    return lines;
  }
}
