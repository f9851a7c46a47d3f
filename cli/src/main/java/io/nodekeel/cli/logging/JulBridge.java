package io.nodekeel.cli.logging;

import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Passes on the warnings of gRPC and Google's client, which use the JDK's own logging. */
final class JulBridge extends Handler {
  static void install() {
    java.util.logging.Logger root = java.util.logging.Logger.getLogger("");
    Stream.of(root.getHandlers()).forEach(root::removeHandler);
    root.addHandler(new JulBridge());
  }

  @Override
  public void publish(LogRecord line) {
    int level = line.getLevel().intValue();
    LoggerFactory.getLogger(String.valueOf(line.getLoggerName()))
        .atLevel(
            level >= java.util.logging.Level.SEVERE.intValue()
                ? Level.ERROR
                : level >= java.util.logging.Level.WARNING.intValue() ? Level.WARN : Level.INFO)
        .setCause(line.getThrown())
        .log(new SimpleFormatter().formatMessage(line));
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
