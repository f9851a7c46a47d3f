package io.nodekeel.simulator.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import io.nodekeel.simulator.ReplayEvent;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EventLogTest {
  @Test
  void namesStayText() throws IOException {
    Map<String, String> cells =
        Map.of(
            "train", "train",
            "=1+1", "'=1+1",
            "@SUM(A1)", "'@SUM(A1)",
            "-2", "'-2",
            "'=1", "''=1",
            "\t+1", "\"'\t+1\"",
            "a;=1", "\"a;=1\"",
            "a,\"b\"\n=1", "\"a,\"\"b\"\"\n=1\"");
    for (Map.Entry<String, String> cell : cells.entrySet()) {
      StringWriter out = new StringWriter();
      String name = cell.getKey();

      new EventLog(out)
          .accept(
              new ReplayEvent(
                  Duration.ofMillis(1500),
                  ReplayEvent.Kind.BIND,
                  name,
                  "g",
                  name,
                  0,
                  ImmutableList.of(0, 1)));

      assertThat(out)
          .hasToString(
              "time_s,event,node,group,job,replica,devices\n1.5,bind,%1$s,,%1$s,0,0|1\n",
              cell.getValue());
    }
  }
}
