package io.nodekeel.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.base.Throwables;
import io.nodekeel.api.provider.CloudException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

class FlawedProviderTest {
  @ParameterizedTest
  @EnumSource
  void theSuiteCatches(Flaw flaw) throws Exception {
    ProviderContract suite =
        new ProviderContract() {
          @Override
          protected CloudFixture newCloud() {
            return new ToyCloud(Set.of(flaw));
          }
        };
    Method test = ReflectionSupport.findMethod(ProviderContract.class, flaw.caughtBy).orElseThrow();
    suite.startCloud();

    Throwable failure =
        catchThrowableOfType(InvocationTargetException.class, () -> test.invoke(suite));

    assertThat(failure).as(flaw.caughtBy).isNotNull();
    assertThat(Throwables.getCausalChain(failure))
        .anyMatch(cause -> cause instanceof AssertionError || cause instanceof CloudException);
  }

  @Test
  void everyTestOfTheSuiteCatchesSomeFlaw() {
    assertThat(
            AnnotationSupport.findAnnotatedMethods(
                    ProviderContract.class, Test.class, HierarchyTraversalMode.TOP_DOWN)
                .stream()
                .map(Method::getName))
        .hasSameElementsAs(Stream.of(Flaw.values()).map(flaw -> flaw.caughtBy).toList());
  }
}
