package io.nodekeel.kubernetes.internal.cel;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelException;
import dev.cel.common.CelOptions;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.types.MapType;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelListsExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationListener;
import dev.cel.runtime.CelRuntime;
import io.nodekeel.api.cluster.Device;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * One expression, compiled, with its results for the kinds of device that it has seen. Thread-safe.
 */
final class CompiledSelector {

  /** Kubernetes' own bound. Here a step costs 1, and a string or list that it makes its length. */
  private static final long MOST_COST = 1_000_000;

  private static final int MOST_LENGTH = 10 * 1024;
  private static final int MOST_RESULTS = 1024;

  /** All but {@code lists.range}, which could fill the memory before its cost is counted. */
  private static final ImmutableSet<CelListsExtensions.Function> LISTS =
      Sets.immutableEnumSet(EnumSet.complementOf(EnumSet.of(CelListsExtensions.Function.RANGE)));

  /** Immutable, so it is not shared state. */
  private static final Cel CEL = environment();

  private final CelRuntime.Program program;
  private final Optional<ImmutableSet<String>> attributesRead;
  private final Cache<List<Object>, Verdict> results =
      CacheBuilder.newBuilder().concurrencyLevel(1).maximumSize(MOST_RESULTS).build();

  private CompiledSelector(CelAbstractSyntaxTree ast) throws CelException {
    program = CEL.createProgram(ast);
    attributesRead = AttributesRead.by(ast);
  }

  /** If the text does not compile, that is the verdict on every device. */
  static BiFunction<Device, String, Verdict> compile(String text) {
    try {
      return new CompiledSelector(CEL.compile(text).getAst())::verdict;
    } catch (CelException e) {
      Verdict failure = failure(e);
      return (device, driver) -> failure;
    }
  }

  private Verdict verdict(Device device, String driver) {
    Map<String, Object> attributes =
        attributesRead
            .<Map<String, Object>>map(
                names ->
                    ImmutableMap.copyOf(
                        Maps.filterKeys(
                            device.attributes(),
                            name -> names.contains(DeviceVariable.idOf(name)))))
            .orElse(device.attributes());
    return results
        .asMap()
        .computeIfAbsent(
            List.of(driver, device.shareable(), device.capacities(), attributes),
            key -> evaluate(device, driver));
  }

  private Verdict evaluate(Device device, String driver) {
    Cost cost = new Cost();
    try {
      Object result = program.trace(DeviceVariable.of(device, driver), cost);
      // A logical operator may have swallowed the failure.
      cost.check();
      return result instanceof Boolean matches
          ? Verdict.of(matches)
          : Verdict.failed("its result is not true or false");
    } catch (CelException | IllegalArgumentException e) {
      return failure(e);
    }
  }

  private static Verdict failure(Exception e) {
    return Verdict.failed(
        nullToEmpty(Throwables.getRootCause(e).getMessage())
            .lines()
            .findFirst()
            .orElse("it failed")
            .replaceFirst("^(ERROR: <input>:\\S+|evaluation error[^ ]*( at \\S+)?) ", ""));
  }

  private static Cel environment() {
    CelOptions options =
        CelOptions.current()
            .maxExpressionCodePointSize(MOST_LENGTH)
            .comprehensionMaxIterations((int) MOST_COST)
            .enableHeterogeneousNumericComparisons(true)
            .build();
    return KubernetesFunctions.addTo(CelFactory.plannerCelBuilder())
        .setOptions(options)
        .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
        .addVar(DeviceVariable.NAME, MapType.create(SimpleType.STRING, SimpleType.DYN))
        .addCompilerLibraries(
            CelExtensions.bindings(),
            CelExtensions.optional(),
            CelExtensions.strings(),
            CelExtensions.sets(),
            CelExtensions.lists(LISTS),
            CelExtensions.comprehensions())
        .addRuntimeLibraries(
            CelExtensions.optional(),
            CelExtensions.strings(),
            CelExtensions.sets(),
            CelExtensions.lists(LISTS),
            CelExtensions.comprehensions())
        .build();
  }

  private static final class Cost implements CelEvaluationListener {
    private long spent;

    @Override
    public void callback(CelExpr step, Object result) {
      spent++;
      if (step.getKind() == CelExpr.ExprKind.Kind.CALL) {
        spent +=
            result instanceof String text
                ? text.length()
                : result instanceof List<?> list ? list.size() : 0;
      }
      check();
    }

    void check() {
      checkArgument(spent <= MOST_COST, "it costs more than %s", MOST_COST);
    }
  }
}
