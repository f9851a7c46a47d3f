package io.nodekeel.engine.internal.log;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one logger of the engine. Hosts configure it by the name of the public class. */
public final class EngineLog {
  public static final Logger LOG = LoggerFactory.getLogger("io.nodekeel.engine.Autoscaler");

  private EngineLog() {}
}
