package io.nodekeel.simulator;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import io.nodekeel.simulator.internal.report.NamedReplay;
import io.nodekeel.simulator.internal.report.Page;
import java.util.ArrayList;
import java.util.List;

/**
 * Draws replays of one workload as a web page: demand against capacity over time, cost by group,
 * queue and namespace, the settings, waits, and the replays side by side. The page has no script
 * and loads nothing, its size does not grow with the number of jobs, and all text that it is given
 * stays text. Its markup and wording may change in any release. Not thread-safe.
 *
 * <pre>{@code
 * String html = ReplayPage.titled("October").add("ours", ours).add("default", usual).toHtml();
 * Files.writeString(Path.of("october.html"), html);
 * }</pre>
 */
public final class ReplayPage {
  private static final int MOST_REPLAYS = 4;

  private final String title;
  private final List<NamedReplay> replays = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  private final List<String> caveats = new ArrayList<>();

  private ReplayPage(String title) {
    this.title = requireNonNull(title);
  }

  /** Starts a page without replays. */
  public static ReplayPage titled(String title) {
    return new ReplayPage(title);
  }

  /**
   * Adds a replay under a name, such as its policy's. The first is compared with the second.
   *
   * @throws IllegalArgumentException if the name is taken, or the page has four replays already
   */
  public ReplayPage add(String name, ReplayReport report) {
    checkArgument(
        replays.stream().noneMatch(replay -> replay.name().equals(name)),
        "the page already has a replay named '%s'",
        name);
    checkArgument(replays.size() < MOST_REPLAYS, "a page has room for %s replays", MOST_REPLAYS);
    replays.add(
        new NamedReplay(
            requireNonNull(name), replays.size(), report, report.timeline, report.inputs));
    return this;
  }

  /** Adds a paragraph under the title, such as where the workload comes from. */
  public ReplayPage note(String text) {
    notes.add(requireNonNull(text));
    return this;
  }

  /**
   * Adds a way in which the workload differs from what the cluster did, such as a recording's note.
   */
  public ReplayPage caveat(String text) {
    caveats.add(requireNonNull(text));
    return this;
  }

  /**
   * The whole document, to be stored as UTF-8. The same replays give the same text.
   *
   * @throws IllegalStateException if no replay was added
   */
  public String toHtml() {
    checkState(!replays.isEmpty(), "a page needs a replay; call add first");
    return Page.render(title, notes, caveats, replays);
  }
}
