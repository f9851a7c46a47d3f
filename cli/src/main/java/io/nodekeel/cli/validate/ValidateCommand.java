package io.nodekeel.cli.validate;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.nodekeel.cli.manifest.Inputs;
import io.nodekeel.cli.manifest.Node;
import io.nodekeel.cli.manifest.Position;
import io.nodekeel.cli.output.PlainText;
import io.nodekeel.gcp.machinepool.PoolValidator;
import io.nodekeel.scheduling.validation.KaiValidator;
import io.nodekeel.scheduling.validation.ManifestValidator;
import io.nodekeel.scheduling.validation.Problem;
import io.nodekeel.scheduling.validation.ValidationResult;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/**
 * The command {@code nodekeel validate}: checks manifests offline, and prints each problem with its
 * place.
 */
@Command(
    name = "validate",
    mixinStandardHelpOptions = true,
    description = {
      "Checks KAI manifests, GPU-sharing pods and GCPMachinePools without a cluster.",
      "Other kinds are skipped."
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:No errors. There may be warnings.",
      "1:An object has an error.",
      "2:A file cannot be read or parsed."
    })
public final class ValidateCommand implements Callable<Integer> {
  static final int MAX_MEBIBYTES = 64;

  /** The most values that fit the default heap, however densely they are written. */
  private static final long MAX_VALUES = 2_000_000;

  private static final int INVALID = 1;
  private static final int BAD_INPUT = 2;

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  private CommandSpec spec;

  @Parameters(
      paramLabel = "FILE",
      arity = "1..*",
      description =
          "A YAML or JSON file of any number of objects, a folder of them, or - for standard input.")
  private List<String> arguments = new ArrayList<>();

  @Option(
      names = "--check-quotas",
      description =
          "Compare each queue's quota with its parent's. The files must hold every parent.")
  private boolean checkQuotas;

  @Option(
      names = "--allow-zero-minimums",
      description = "Accept 0 as a PodGroup's own minimum, as KAI API v0.1.2 and later do.")
  private boolean allowZeroMinimums;

  private final InputStream standardInput;
  private final Supplier<PoolValidator> pools = Suppliers.memoize(PoolValidator::create);

  /** A command that reads {@code -} from {@link System#in}. */
  public ValidateCommand() {
    this(System.in);
  }

  ValidateCommand(InputStream standardInput) {
    this.standardInput = standardInput;
  }

  private record Finding(Position position, String severity, String problem) {}

  @Override
  public Integer call() {
    List<Inputs.Manifest> manifests = new ArrayList<>();
    Inputs inputs =
        Inputs.ofManifests(standardInput, arguments, MAX_MEBIBYTES, MAX_VALUES, manifests::add);
    List<String> failures = inputs.failures();
    inputs
        .emptyFiles()
        .forEach(
            file ->
                print(spec.commandLine().getOut(), file + ": warning: the file has no objects"));
    failures.forEach(failure -> print(spec.commandLine().getErr(), failure));

    List<Optional<ValidationResult>> results =
        ManifestValidator.of(KaiValidator.create().withZeroMinimums(allowZeroMinimums))
            .withQuotaChecks(checkQuotas)
            .validate(
                manifests.stream()
                    .<Map<?, ?>>map(manifest -> (Map<?, ?>) requireNonNull(manifest.node().value()))
                    .toList());
    List<Finding> all = new ArrayList<>();
    int checked = 0;
    for (int i = 0; i < results.size(); i++) {
      Node node = manifests.get(i).node();
      Optional<List<Finding>> found = checkPool(node);
      if (found.isEmpty()) {
        found = results.get(i).map(result -> findings(node, result));
      }
      if (found.isPresent()) {
        checked++;
        all.addAll(found.get());
        report(manifests.get(i), found.get());
      }
    }

    int errors = (int) all.stream().filter(it -> it.severity().equals("error")).count();
    int warnings = inputs.emptyFiles().size() + all.size() - errors;
    print(
        spec.commandLine().getOut(),
        "%s checked, %s skipped: %s, %s%s"
            .formatted(
                count(checked, "object"),
                results.size() - checked,
                count(errors, "error"),
                count(warnings, "warning"),
                failures.isEmpty() ? "" : "; " + count(failures.size(), "file") + " not read"));
    if (!failures.isEmpty()) {
      return BAD_INPUT;
    }
    return errors > 0 ? INVALID : ExitCode.OK;
  }

  /** Empty for another kind. A kind in the wrong letter case is an error, and not skipped. */
  private Optional<List<Finding>> checkPool(Node node) {
    if (!node.text("kind").strip().equalsIgnoreCase("GCPMachinePool")) {
      return Optional.empty();
    }
    return Optional.of(
        pools.get().validateManifest((Map<?, ?>) requireNonNull(node.value())).stream()
            .map(problem -> new Finding(node.locate(problem.path()), "error", problem.toString()))
            .toList());
  }

  private void report(Inputs.Manifest manifest, List<Finding> findings) {
    Node node = manifest.node();
    String namespace = node.text("metadata", "namespace");
    String subject =
        (node.text("kind")
                + " "
                + (namespace.isEmpty() ? "" : namespace + "/")
                + node.text("metadata", "name"))
            .strip();
    findings.stream()
        .sorted(
            Comparator.comparingInt((Finding it) -> it.position().line())
                .thenComparingInt(it -> it.position().column()))
        .forEach(
            it ->
                print(
                    spec.commandLine().getOut(),
                    "%s:%s: %s: %s%s"
                        .formatted(
                            manifest.file(),
                            it.position(),
                            it.severity(),
                            subject.isEmpty() ? "" : subject + ": ",
                            it.problem())));
  }

  private static List<Finding> findings(Node node, ValidationResult result) {
    return Stream.concat(
            findings(node, "error", result.errors()), findings(node, "warning", result.warnings()))
        .toList();
  }

  private static Stream<Finding> findings(Node node, String severity, List<Problem> problems) {
    return problems.stream()
        .map(
            problem ->
                new Finding(node.locate(problem.path().segments()), severity, problem.toString()));
  }

  private static String count(int number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** Text from a file must not start a new line or steer the terminal. */
  private static void print(PrintWriter out, String line) {
    out.println(PlainText.line(line));
    out.flush();
  }
}
