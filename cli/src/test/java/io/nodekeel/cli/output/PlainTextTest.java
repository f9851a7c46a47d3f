package io.nodekeel.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class PlainTextTest {
  @Test
  void aLogKeepsItsLinesAndLosesItsEscapeSequences() {
    ByteArrayOutputStream terminal = new ByteArrayOutputStream();
    PrintStream log = PlainText.guard(new PrintStream(terminal, true, UTF_8));

    log.println("Pod \u001b[2J\rtr\u00e4in");
    new IllegalStateException("\u009b1m").printStackTrace(log);

    assertThat(terminal.toString(UTF_8).lines().limit(3))
        .startsWith("Pod \\u001b[2J\\u000dtr\u00e4in", "java.lang.IllegalStateException: \\u009b1m")
        .last()
        .asString()
        .startsWith("\tat ");
  }
}
