package io.nodekeel.engine;

import static org.junit.jupiter.api.Named.named;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;

/** What a bad plug-in does. */
final class Misdeeds {
  static final String THROWS = "io.nodekeel.engine.Misdeeds#throwing";

  private Misdeeds() {}

  static Stream<Named<Runnable>> throwing() {
    return Stream.of(
        named("an exception", () -> raise(new IllegalStateException("staged"))),
        named("an undeclared exception", () -> raise(new IOException("staged"))),
        named("a missing class", () -> raise(new NoClassDefFoundError("staged"))),
        named("no memory", () -> raise(new OutOfMemoryError("staged"))),
        named("endless recursion", () -> recurse(0)),
        named("a huge message", () -> raise(new IllegalStateException("x".repeat(1 << 20)))),
        named("an exception that cannot be printed", () -> raise(new Unprintable())));
  }

  @SuppressWarnings("unchecked")
  private static <T extends Throwable> void raise(Throwable thrown) throws T {
    throw (T) thrown;
  }

  private static int recurse(int depth) {
    return depth < 0 ? 0 : recurse(depth + 1) + 1;
  }

  private static final class Unprintable extends RuntimeException {
    private static final long serialVersionUID = 1;

    @Override
    public String getMessage() {
      throw new UnsupportedOperationException();
    }
  }

  /** Holds every thread that enters, deaf to interrupts, until it is closed. */
  static final class Trap implements AutoCloseable {
    final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    final AtomicInteger entries = new AtomicInteger();
    private final CountDownLatch opened = new CountDownLatch(1);

    void enter() {
      threads.add(Thread.currentThread());
      entries.incrementAndGet();
      Uninterruptibles.awaitUninterruptibly(opened);
    }

    @Override
    public void close() {
      opened.countDown();
    }
  }
}
