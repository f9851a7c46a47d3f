package io.nodekeel.nebius.internal.rpc;

import io.nodekeel.api.provider.CloudError;
import io.nodekeel.api.provider.CloudException;
import java.util.concurrent.locks.ReentrantLock;

/** Runs a call under a lock. Unlike a monitor, the wait ends when the thread is interrupted. */
public final class InterruptibleLock {
  /** Work that may call the cloud. */
  @FunctionalInterface
  public interface Work<T> {
    T run() throws CloudException;
  }

  private InterruptibleLock() {}

  public static <T> T run(ReentrantLock lock, Work<T> work) throws CloudException {
    try {
      lock.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CloudException(CloudError.Kind.TRANSIENT, "interrupted behind another call", e);
    }
    try {
      return work.run();
    } finally {
      lock.unlock();
    }
  }
}
