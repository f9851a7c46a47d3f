package io.nodekeel.engine.internal.state;

import io.nodekeel.api.policy.Reason;
import io.nodekeel.api.provider.StateStore;
import io.nodekeel.engine.internal.runtime.Call;
import io.nodekeel.engine.internal.runtime.Calls;
import io.nodekeel.engine.internal.runtime.Pass;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps timers and backoffs in the state store. Losing them costs time and not safety, so they are
 * written in the background, and the engine carries on when the store fails.
 */
public final class Journal {
  private static final String SUBJECT = "state store";
  private static final Duration INTERVAL = Duration.ofSeconds(30);

  /** Something with state to keep. */
  public interface Keeper {
    void save(Consumer<Row> rows);

    /**
     * Parses a row, on any thread, into the step that restores it. A row that is another keeper's
     * gives a step that does nothing.
     */
    Runnable parse(Row row);
  }

  private final StoredRows stored;
  private final Calls calls;
  private final List<Keeper> keepers;
  private @Nullable Call<List<Runnable>> loading;
  private @Nullable Call<List<Row>> saving;
  private boolean loaded;
  private boolean failing;
  private boolean touched;
  private @Nullable List<Row> lastSaved;
  private Instant notBefore = Instant.MIN;

  public Journal(StateStore store, Calls calls, List<Keeper> keepers) {
    this.stored = new StoredRows(store, "engine.journal");
    this.calls = calls;
    this.keepers = keepers;
  }

  /** Whether the first attempt to read it is still under way. */
  public boolean isAwaited() {
    return !loaded && !failing;
  }

  public void load(Pass pass) {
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

  /** Notes that the keepers' state may have changed. */
  public void touch() {
    touched = true;
  }

  /** Writes what has changed, unless that was done a moment ago. */
  public void save(Pass pass) {
    if (!notBefore.isAfter(pass.now())) {
      flush(pass);
    }
    if (saving != null && saving.poll(pass)) {
      Call<List<Row>> call = saving;
      saving = null;
      touched |= !succeeded(call, pass);
      lastSaved = call.result().orElse(null);
    }
  }

  /** Starts writing what has changed. */
  public void flush(Pass pass) {
    if (!loaded || !touched || (saving != null && !saving.isDone())) {
      return;
    }
    touched = false;
    List<Row> rows = new ArrayList<>();
    keepers.forEach(keeper -> keeper.save(rows::add));
    if (!rows.equals(lastSaved)) {
      notBefore = pass.now().plus(INTERVAL);
      saving =
          calls.start(
              pass.now(),
              () -> "writing the journal",
              () -> {
                stored.overwrite(rows);
                return rows;
              });
    }
  }

  private List<Runnable> parse(List<Row> rows) {
    return rows.stream().flatMap(row -> keepers.stream().map(keeper -> keeper.parse(row))).toList();
  }

  private boolean succeeded(Call<?> call, Pass pass) {
    boolean failed = call.result().isEmpty();
    if (failed) {
      notBefore = pass.now().plus(INTERVAL);
      if (!failing) {
        pass.announceFailure(
            SUBJECT,
            Reason.Code.CLUSTER_ERROR,
            "Timers and backoffs will not survive a restart: " + call.error().message() + ".");
      }
    }
    failing = failed;
    return !failed;
  }
}
