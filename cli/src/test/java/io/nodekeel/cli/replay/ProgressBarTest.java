package io.nodekeel.cli.replay;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.nodekeel.simulator.ReplayEvent;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgressBarTest {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void showsOnlyOnATerminalAndWipesItself(boolean terminal) {
    StringWriter screen = new StringWriter();

    try (ProgressBar bar = new ProgressBar(new PrintWriter(screen), 4, terminal)) {
      bar.accept(
          new ReplayEvent(
              Duration.ZERO, ReplayEvent.Kind.FINISH, "n", "g", "j", 0, ImmutableList.of()));
    }

    assertThat(screen.toString()).matches(terminal ? "\r\\[#{5} {15}] 25% of pods\r +\r" : "");
  }
}
