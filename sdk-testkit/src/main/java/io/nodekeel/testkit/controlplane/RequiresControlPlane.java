package io.nodekeel.testkit.controlplane;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks tests that start a {@link ControlPlane}, and tags them {@code control-plane}.
 *
 * <p>Where a binary is missing the tests are skipped with a message on standard error. If the
 * environment variable {@code CI} is {@code true} they fail instead, so that a pipeline cannot go
 * green without them.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@Tag("control-plane")
@ExtendWith(ControlPlaneCondition.class)
public @interface RequiresControlPlane {
  /** The components needed besides etcd and the API server. */
  Component[] value() default {};
}
