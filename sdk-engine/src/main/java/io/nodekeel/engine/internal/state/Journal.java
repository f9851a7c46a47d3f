package io.nodekeel.engine.internal.state;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.Decision;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import io.nodekeel.engine.internal.runtime.Problems;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps timers and backoffs in the state store. Losing them costs time and not safety, so they are
 * written in the background, and the engine carries on when the store fails.
 */
public final class Journal implements Problems.Source {
  private static final String SUBJECT = "state store";
  private static final Duration INTERVAL = Duration.ofSeconds(30);
  private static final Duration CLOSE_WAIT = Duration.ofSeconds(6);

  /** Something with state to keep. */
  public interface Section {
    void save(Consumer<Row> rows);

    /**
     * Parses a row, on any thread, into the step that restores it. A row of another section gives a
     * step that does nothing.
     */
    Runnable parse(Row row);
  }

  private record Saved(List<Row> rows, PackedRows stored) {}

  private final StoredRows stored;
  private final Calls calls;
  private final List<Section> sections;

  /** The last write waits for one that was cut off, which would otherwise undo it. */
  private final ReentrantLock writing = new ReentrantLock();

  private @Nullable Call<List<Runnable>> loading;
  private @Nullable Call<Saved> saving;
  private boolean loaded;
  private @Nullable Reason failure;
  private @Nullable Reason truncation;
  private boolean inUse;
  private boolean touched;
  private @Nullable List<Row> lastSaved;
  private Instant notBefore = Instant.MIN;

  public Journal(StateStore store, Calls calls, List<Section> sections) {
    this.stored = new StoredRows(store, "engine.journal");
    this.calls = calls;
    this.sections = sections;
  }

  /** Whether the first attempt to read it is still under way. */
  public boolean isAwaited() {
    return !loaded && failure == null;
  }

  public void load(Pass pass) {
    pass.addProblemSource(this);
    if (!loaded && loading == null && pass.isDue(notBefore)) {
      loading =
          calls.start(
              pass.now(), () -> "reading the journal", () -> stored.read(this::parse).content());
    }
    if (loading != null && loading.poll(pass)) {
      Call<List<Runnable>> call = loading;
      loading = null;
      loaded = succeeded(call, pass);
      call.result().ifPresent(steps -> steps.forEach(Runnable::run));
    }
  }

  /** Notes that the sections' state may have changed. */
  public void touch() {
    touched = true;
    inUse = true;
  }

  /** Writes what has changed, unless that was done a moment ago. */
  public void save(Pass pass) {
    collect(pass);
    if (loaded && touched && saving == null && !notBefore.isAfter(pass.now())) {
      startSaving(pass, 1);
      collect(pass);
    }
  }

  /** Writes what has changed for the last time, and waits a few seconds for that. */
  public void flush(Pass pass) {
    if (!loaded || !inUse) {
      return;
    }
    collect(pass);
    if (saving != null) {
      saving = null;
      lastSaved = null;
    }
    // A write that was cut off may still land, and then makes the first attempt fail.
    startSaving(pass, 2);
    Call<Saved> last = saving;
    if (last != null) {
      calls.awaitUninterruptibly(last::isDone, CLOSE_WAIT);
      collect(pass);
    }
  }

  @Override
  public void report(Problems problems, Pass pass) {
    Optional.ofNullable(failure).ifPresent(problems::add);
    Optional.ofNullable(truncation).ifPresent(problems::add);
  }

  private void startSaving(Pass pass, int attempts) {
    touched = false;
    List<Row> rows = new ArrayList<>();
    sections.forEach(section -> section.save(rows::add));
    if (!rows.equals(lastSaved)) {
      notBefore = pass.now().plus(INTERVAL);
      saving = calls.start(pass.now(), () -> "writing the journal", () -> write(rows, attempts));
    }
  }

  private Saved write(List<Row> rows, int attempts) throws IOException, InterruptedException {
    PackedRows packed = PackedRows.of(rows);
    writing.lockInterruptibly();
    try {
      for (int attempt = 1; ; attempt++) {
        try {
          stored.overwrite(packed.rows());
          return new Saved(rows, packed);
        } catch (IOException e) {
          if (attempt == attempts) {
            throw e;
          }
        }
      }
    } finally {
      writing.unlock();
    }
  }

  private void collect(Pass pass) {
    if (saving != null && saving.poll(pass)) {
      Call<Saved> call = saving;
      saving = null;
      touched |= !succeeded(call, pass);
      lastSaved = call.result().map(Saved::rows).orElse(null);
      call.result().ifPresent(saved -> noteOmissions(saved, pass));
    }
    if (failure != null && notBefore.isAfter(pass.now())) {
      pass.wakeAt(notBefore);
    }
  }

  private void noteOmissions(Saved saved, Pass pass) {
    if (saved.stored().omitted() == 0) {
      truncation = null;
      return;
    }
    Reason reason =
        Reason.of(
            Reason.Code.CLUSTER_ERROR,
            "The journal is too large for the state store, so "
                + saved.stored().omitted()
                + " of its "
                + saved.rows().size()
                + " rows are left out. After a restart, "
                + (saved.stored().onlyLearned()
                    ? "some groups' templates will be learned again."
                    : "templates will be learned again, and some timeouts will start again."));
    if (truncation == null) {
      pass.announce(Decision.Kind.FAILURE, SUBJECT, 0, reason);
    }
    truncation = reason;
  }

  private List<Runnable> parse(List<Row> rows) {
    return PackedRows.unpack(rows).stream()
        .flatMap(row -> sections.stream().map(section -> section.parse(row)))
        .toList();
  }

  private boolean succeeded(Call<?> call, Pass pass) {
    if (call.result().isPresent()) {
      failure = null;
      return true;
    }
    notBefore = pass.now().plus(INTERVAL);
    Reason reason =
        Reason.of(
            Reason.Code.CLUSTER_ERROR,
            "Timers and backoffs will not survive a restart while the state store fails: "
                + call.error().message()
                + ".");
    if (failure == null) {
      pass.announce(Decision.Kind.FAILURE, SUBJECT, 0, reason);
    }
    failure = reason;
    return false;
  }
}
