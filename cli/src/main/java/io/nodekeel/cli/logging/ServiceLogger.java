package io.nodekeel.cli.logging;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Throwables;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.event.LoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.simple.SimpleLogger;

/** Writes text or JSON, and holds back warnings that only repeat. */
@SuppressWarnings("serial") // SLF4J's loggers are serialized by name.
final class ServiceLogger extends SimpleLogger {
  private final RepeatFilter repeats;

  ServiceLogger(String name, RepeatFilter repeats) {
    super(name);
    this.repeats = repeats;
  }

  @Override
  public void log(LoggingEvent event) {
    if (isEnabledForLevel(event.getLevel())) {
      handleNormalizedLoggingCall(
          event.getLevel(),
          null,
          event.getMessage(),
          event.getArgumentArray(),
          event.getThrowable());
    }
  }

  @Override
  protected void handleNormalizedLoggingCall(
      Level level,
      @Nullable Marker marker,
      String pattern,
      Object @Nullable [] arguments,
      @Nullable Throwable thrown) {
    String message = MessageFormatter.basicArrayFormat(pattern, arguments);
    String cause = thrown == null ? "" : " (" + Throwables.getRootCause(thrown) + ")";
    OptionalInt heldBack =
        level.toInt() >= Level.WARN.toInt()
            ? repeats.admit(name + " " + message + cause)
            : OptionalInt.of(0);
    if (heldBack.isEmpty()) {
      return;
    }
    // The Kubernetes client logs each failed call with a long trace, of which only the cause helps.
    boolean brief = name.startsWith("io.fabric8.") && !isDebugEnabled();
    write(level, brief ? message + cause : message, heldBack.getAsInt(), brief ? null : thrown);
  }

  private void write(Level level, String message, int repeated, @Nullable Throwable thrown) {
    if (!ServiceLog.isJson()) {
      String note = repeated == 0 ? "" : " [and " + repeated + " more since the last such line]";
      super.handleNormalizedLoggingCall(level, null, "{}", new Object[] {message + note}, thrown);
      return;
    }
    ObjectNode line =
        JsonNodeFactory.instance
            .objectNode()
            .put("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString())
            .put("level", level.name())
            .put("logger", name)
            .put("message", message);
    if (repeated > 0) {
      line.put("repeated", repeated);
    }
    if (thrown != null) {
      line.put("exception", Throwables.getStackTraceAsString(thrown));
    }
    System.err.println(line);
  }
}
