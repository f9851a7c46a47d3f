package io.nodekeel.simulator.internal.faults.check;

import com.google.common.base.Strings;
import com.google.common.collect.EnumMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import io.nodekeel.simulator.internal.faults.world.SimulationContext;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Counts the checks that are made, and keeps the first that fails. */
public final class CheckResults {
  private final SimulationContext context;
  private final Multiset<Check> exercised = EnumMultiset.create(Check.class);
  private @Nullable Breach breach;

  public CheckResults(SimulationContext context) {
    this.context = context;
  }

  public void require(Check check, boolean holds, String format, Object... arguments) {
    exercised.add(check);
    if (!holds && breach == null) {
      breach = new Breach(check, Strings.lenientFormat(format, arguments));
      context.log("BREACH of %s", check);
    }
  }

  public Optional<Breach> breach() {
    return Optional.ofNullable(breach);
  }

  public ImmutableMultiset<Check> exercised() {
    return ImmutableMultiset.copyOf(exercised);
  }
}
