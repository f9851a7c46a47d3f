package io.nodekeel.cli.logging;

import com.google.common.base.Ticker;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLoggerFactory;
import org.slf4j.simple.SimpleServiceProvider;

/** SLF4J's simple back end, with {@link ServiceLogger}s. SLF4J makes it by name. */
public final class ServiceLogProvider extends SimpleServiceProvider {
  private final RepeatFilter repeats = new RepeatFilter(Ticker.systemTicker());
  private final ILoggerFactory loggers =
      new SimpleLoggerFactory() {
        @Override
        protected Logger createLogger(String name) {
          return new ServiceLogger(name, repeats);
        }
      };

  @Override
  public ILoggerFactory getLoggerFactory() {
    return loggers;
  }
}
