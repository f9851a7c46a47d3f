package io.nodekeel.testkit.controlplane;

import java.io.PrintStream;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Carries out {@link RequiresControlPlane}. */
final class ControlPlaneCondition implements ExecutionCondition {

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    List<Component> extras =
        AnnotationSupport.findAnnotation(context.getElement(), RequiresControlPlane.class)
            .map(annotation -> List.of(annotation.value()))
            .orElse(List.of());
    return evaluate(context.getDisplayName(), extras, System.getenv(), System.err);
  }

  static ConditionEvaluationResult evaluate(
      String test, List<Component> extras, Map<String, String> environment, PrintStream console) {
    Set<Component> needed = EnumSet.of(Component.ETCD, Component.API_SERVER);
    needed.addAll(extras);
    Optional<String> missing = new Binaries(environment).describeMissing(needed);
    if (missing.isEmpty()) {
      return ConditionEvaluationResult.enabled("the control-plane binaries are present");
    }
    if (Boolean.parseBoolean(environment.get("CI"))) {
      throw new ControlPlaneException(test + " may not be skipped in CI: " + missing.get());
    }
    // Build tools count skipped tests but hide the reason.
    console.println("*** SKIPPED " + test + ": " + missing.get());
    return ConditionEvaluationResult.disabled(missing.get());
  }
}
