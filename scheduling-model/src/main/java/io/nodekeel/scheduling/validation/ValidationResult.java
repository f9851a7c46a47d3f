package io.nodekeel.scheduling.validation;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.auto.value.AutoValue;
import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.model.DurationText;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What validation found in one object. Immutable. */
@AutoValue
public abstract class ValidationResult {
  ValidationResult() {}

  /** The problems for which the object is refused. */
  public abstract ImmutableList<Problem> errors();

  /** The problems in spite of which it is accepted. */
  public abstract ImmutableList<Problem> warnings();

  /** Whether there is no error. There may be warnings. */
  public final boolean isValid() {
    return errors().isEmpty();
  }

  /** Gathers problems while rules run. */
  static final class Collector {
    private final List<Problem> errors = new ArrayList<>();
    private final List<Problem> warnings = new ArrayList<>();

    void error(FieldPath path, String message) {
      errors.add(Problem.of(path, message));
    }

    void warning(FieldPath path, String message) {
      warnings.add(Problem.of(path, message));
    }

    /** Adds another result, but no second error for a field that has one. */
    void addAll(ValidationResult other) {
      Set<FieldPath> faulty = errors.stream().map(Problem::path).collect(toImmutableSet());
      other.errors().stream().filter(error -> !faulty.contains(error.path())).forEach(errors::add);
      warnings.addAll(other.warnings());
    }

    void checkDuration(FieldPath path, @Nullable DurationText duration) {
      if (duration != null) {
        duration.problem().ifPresent(problem -> error(path, problem));
      }
    }

    ValidationResult result() {
      return new AutoValue_ValidationResult(
          ImmutableList.copyOf(errors), ImmutableList.copyOf(warnings));
    }
  }
}
