package io.nodekeel.kubernetes.internal.cel;

import static dev.cel.common.types.SimpleType.BOOL;
import static dev.cel.common.types.SimpleType.DOUBLE;
import static dev.cel.common.types.SimpleType.DYN;
import static dev.cel.common.types.SimpleType.INT;
import static dev.cel.common.types.SimpleType.STRING;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.cel.bundle.CelBuilder;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.OpaqueType;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelFunctionOverload;
import dev.cel.runtime.CelStandardFunctions;
import dev.cel.runtime.CelStandardFunctions.StandardFunction;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The functions on quantities, versions, lists and regular expressions that Kubernetes adds to CEL.
 */
final class KubernetesFunctions {

  private static final CelType QUANTITY = OpaqueType.create("kubernetes.Quantity");
  private static final CelType SEMVER = OpaqueType.create("kubernetes.Semver");
  private static final CelType LIST = ListType.create(DYN);

  private static final ImmutableMap<CelType, Class<?>> CLASSES =
      ImmutableMap.of(
          BOOL,
          Boolean.class,
          INT,
          Long.class,
          STRING,
          String.class,
          DYN,
          Object.class,
          LIST,
          List.class,
          QUANTITY,
          Quantity.class,
          SEMVER,
          Semver.class);

  private final ListMultimap<String, CelOverloadDecl> declarations =
      MultimapBuilder.linkedHashKeys().arrayListValues().build();
  private final ListMultimap<String, CelFunctionBinding> bindings =
      MultimapBuilder.linkedHashKeys().arrayListValues().build();

  private KubernetesFunctions() {}

  static CelBuilder addTo(CelBuilder cel) {
    KubernetesFunctions all = new KubernetesFunctions();
    all.quantities();
    all.versions();
    all.lists();
    all.regularExpressions();
    for (String name : all.declarations.keySet()) {
      cel.addFunctionDeclarations(
              CelFunctionDecl.newFunctionDeclaration(name, all.declarations.get(name)))
          .addFunctionBindings(CelFunctionBinding.fromOverloads(name, all.bindings.get(name)));
    }
    return withMembership(cel);
  }

  /** The library's own {@code in} would find every domain of a device, since each has a default. */
  private static CelBuilder withMembership(CelBuilder cel) {
    return cel.setStandardFunctions(
            CelStandardFunctions.newBuilder().excludeFunctions(StandardFunction.IN).build())
        .addFunctionBindings(
            CelFunctionBinding.fromOverloads(
                "@in",
                CelFunctionBinding.from(
                    "in_list", Object.class, List.class, KubernetesFunctions::isAmong),
                CelFunctionBinding.from(
                    "in_map", Object.class, Map.class, (key, map) -> isAmong(key, map.keySet()))));
  }

  /** In CEL, numbers of different types can be equal. */
  private static boolean isAmong(Object wanted, Collection<?> values) {
    return values.stream()
        .anyMatch(
            value ->
                wanted.equals(value)
                    || (wanted instanceof Number one
                        && value instanceof Number other
                        && one.getClass() != other.getClass()
                        && one.doubleValue() == other.doubleValue()));
  }

  private void quantities() {
    global(
        "quantity",
        QUANTITY,
        args -> valid(Quantity.parse((String) args[0]), args[0], "quantity"),
        STRING);
    global("isQuantity", BOOL, args -> Quantity.parse((String) args[0]).isPresent(), STRING);
    global("sign", INT, args -> (long) amount(args[0]).signum(), QUANTITY);
    member("isInteger", BOOL, args -> ((Quantity) args[0]).isInteger(), QUANTITY);
    member("asInteger", INT, args -> amount(args[0]).longValueExact(), QUANTITY);
    member("asApproximateFloat", DOUBLE, args -> amount(args[0]).doubleValue(), QUANTITY);
    for (CelType other : List.of(QUANTITY, INT)) {
      member(
          "add",
          QUANTITY,
          args -> new Quantity(amount(args[0]).add(amount(args[1]))),
          QUANTITY,
          other);
      member(
          "sub",
          QUANTITY,
          args -> new Quantity(amount(args[0]).subtract(amount(args[1]))),
          QUANTITY,
          other);
    }
    comparisons(QUANTITY);
  }

  private void versions() {
    for (CelType[] parameters : List.of(new CelType[] {STRING}, new CelType[] {STRING, BOOL})) {
      global(
          "semver", SEMVER, args -> valid(version(args), args[0], "semantic version"), parameters);
      global("isSemver", BOOL, args -> version(args).isPresent(), parameters);
    }
    member("major", INT, args -> ((Semver) args[0]).major(), SEMVER);
    member("minor", INT, args -> ((Semver) args[0]).minor(), SEMVER);
    member("patch", INT, args -> ((Semver) args[0]).patch(), SEMVER);
    comparisons(SEMVER);
  }

  private void comparisons(CelType type) {
    member("compareTo", INT, args -> (long) Integer.signum(compare(args[0], args[1])), type, type);
    member("isGreaterThan", BOOL, args -> compare(args[0], args[1]) > 0, type, type);
    member("isLessThan", BOOL, args -> compare(args[0], args[1]) < 0, type, type);
  }

  private void lists() {
    member(
        "isSorted",
        BOOL,
        args -> Comparators.isInOrder((List<?>) args[0], KubernetesFunctions::compare),
        LIST);
    member(
        "min", DYN, args -> Collections.min((List<?>) args[0], KubernetesFunctions::compare), LIST);
    member(
        "max", DYN, args -> Collections.max((List<?>) args[0], KubernetesFunctions::compare), LIST);
    member("indexOf", INT, args -> (long) ((List<?>) args[0]).indexOf(args[1]), LIST, DYN);
    member("lastIndexOf", INT, args -> (long) ((List<?>) args[0]).lastIndexOf(args[1]), LIST, DYN);
    member("sum", DYN, args -> sum((List<?>) args[0]), LIST);
    member(
        "includes",
        BOOL,
        args -> args[0] instanceof List<?> list ? list.contains(args[1]) : args[0].equals(args[1]),
        DYN,
        DYN);
  }

  private void regularExpressions() {
    member("find", STRING, args -> Iterables.getFirst(find(args, 1), ""), STRING, STRING);
    member("findAll", ListType.create(STRING), args -> find(args, -1), STRING, STRING);
    member(
        "findAll",
        ListType.create(STRING),
        args -> find(args, (Long) args[2]),
        STRING,
        STRING,
        INT);
  }

  private void global(
      String name, CelType result, CelFunctionOverload body, CelType... parameters) {
    add(name, CelOverloadDecl.newGlobalOverload(nextId(name), result, parameters), body);
  }

  private void member(
      String name, CelType result, CelFunctionOverload body, CelType... parameters) {
    add(name, CelOverloadDecl.newMemberOverload(nextId(name), result, parameters), body);
  }

  private void add(String name, CelOverloadDecl overload, CelFunctionOverload body) {
    declarations.put(name, overload);
    List<Class<?>> classes = new ArrayList<>();
    overload.parameterTypes().forEach(type -> classes.add(requireNonNull(CLASSES.get(type))));
    bindings.put(name, CelFunctionBinding.from(overload.overloadId(), classes, body));
  }

  private String nextId(String name) {
    return "kubernetes_" + name + "_" + declarations.get(name).size();
  }

  private static <T> T valid(Optional<T> parsed, Object text, String kind)
      throws CelEvaluationException {
    return parsed.orElseThrow(() -> new CelEvaluationException("'" + text + "' is no " + kind));
  }

  private static Optional<Semver> version(Object[] args) {
    return Semver.parse((String) args[0], args.length > 1 && (Boolean) args[1]);
  }

  private static BigDecimal amount(Object value) {
    return value instanceof Quantity quantity
        ? quantity.amount()
        : BigDecimal.valueOf((Long) value);
  }

  @SuppressWarnings("unchecked") // Values of different types fail the evaluation, as they should.
  private static int compare(Object left, Object right) {
    return ((Comparable<Object>) left).compareTo(right);
  }

  private static Object sum(List<?> numbers) {
    if (!numbers.isEmpty() && numbers.get(0) instanceof Double) {
      return numbers.stream().mapToDouble(Double.class::cast).sum();
    }
    return numbers.stream().mapToLong(Long.class::cast).reduce(0, Math::addExact);
  }

  /** A negative {@code most} is no limit. */
  private static List<String> find(Object[] args, long most) {
    List<String> found = new ArrayList<>();
    Matcher matcher = Pattern.compile((String) args[1]).matcher((String) args[0]);
    while (found.size() != most && matcher.find()) {
      found.add(matcher.group());
    }
    return found;
  }
}
