package io.nodekeel.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nodekeel.simulator.internal.workload.SampleWorkload;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplayPageTest {
  private static final ReplayReport REPORT =
      Replay.of(new Workload(List.of(), SampleWorkload.groups(), List.of(), List.of())).run();

  @Test
  void takesOneToFourReplaysOfDistinctNames() {
    ReplayPage page = ReplayPage.titled("Trial");
    assertThatThrownBy(page::toHtml).hasMessageContaining("needs a replay");

    page.add("a", REPORT);
    assertThatThrownBy(() -> page.add("a", REPORT)).hasMessageContaining("named 'a'");

    page.add("b", REPORT).add("c", REPORT).add("d", REPORT);
    assertThatThrownBy(() -> page.add("e", REPORT)).hasMessageContaining("room for 4");
  }

  @Test
  void aReplaysNameAndANoteStayText() {
    String html =
        ReplayPage.titled("\ud800").note("<i>").add("\"><u>", REPORT).add("b", REPORT).toHtml();

    assertThat(html)
        .contains("&lt;i&gt;", "&quot;&gt;&lt;u&gt;")
        .doesNotContain("<i>", "<u>", "\ud800");
  }
}
