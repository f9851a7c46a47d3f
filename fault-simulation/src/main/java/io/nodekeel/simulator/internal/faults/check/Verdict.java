package io.nodekeel.simulator.internal.faults.check;

import com.google.common.base.Strings;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.simulator.internal.faults.world.Stage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Counts the checks that are made, and keeps the first that fails. */
public final class Verdict {
  private final Stage stage;
  private final Multiset<Check> exercised = EnumMultiset.create(Check.class);
  private @Nullable Breach breach;

  public Verdict(Stage stage) {
    this.stage = stage;
  }

  public void require(Check check, boolean holds, String format, Object... words) {
    exercised.add(check);
    if (!holds && breach == null) {
      breach = new Breach(check, Strings.lenientFormat(format, words));
      stage.log("BREACH of %s", check);
    }
  }

  public Optional<Breach> breach() {
    return Optional.ofNullable(breach);
  }

  public ImmutableMultiset<Check> exercised() {
    return ImmutableMultiset.copyOf(exercised);
  }
}
