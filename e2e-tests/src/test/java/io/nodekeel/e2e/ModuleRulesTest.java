package io.nodekeel.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;

/** Which module may use what, as the poms declare it and as the classes do. */
class ModuleRulesTest {
  private static final Path ROOT = Path.of(System.getProperty("nodekeel.root"));

  /** The compile and run-time dependencies that each library may have, besides JSpecify. */
  private static final ImmutableMap<String, Set<String>> MAY_USE =
      ImmutableMap.of(
          "sdk-api",
          Set.of("guava", "slf4j-api"),
          "sdk-engine",
          Set.of("nodekeel-sdk-api", "slf4j-api", "snakeyaml-engine"),
          "sdk-simulator",
          Set.of("nodekeel-sdk-engine", "commons-csv", "snakeyaml-engine"),
          "sdk-testkit",
          Set.of("nodekeel-sdk-api", "junit-jupiter-api"),
          "sdk-kubernetes",
          Set.of("nodekeel-sdk-engine", "nodekeel-scheduling-model", "micrometer-core"),
          "provider-nebius",
          Set.of(
              "nodekeel-sdk-api",
              "slf4j-api",
              "protobuf-java",
              "grpc-protobuf",
              "grpc-stub",
              "grpc-netty-shaded",
              "gson"),
          "provider-gcp/compute",
          Set.of(
              "nodekeel-sdk-api",
              "slf4j-api",
              "snakeyaml-engine",
              "google-cloud-compute",
              "grpc-api",
              "protobuf-java",
              "protobuf-java-util",
              "gson"),
          "provider-gcp/machinepool",
          Set.of(
              "nodekeel-provider-gcp",
              "slf4j-api",
              "kubernetes-client-api",
              "generator-annotations",
              "operator-framework-core"),
          "bridge-externalgrpc",
          Set.of(
              "nodekeel-sdk-api",
              "slf4j-api",
              "protobuf-java",
              "grpc-protobuf",
              "grpc-stub",
              "grpc-netty-shaded"),
          "scheduling-model",
          Set.of("kubernetes-client-api", "generator-annotations", "guava", "slf4j-api"));

  private static final JavaClasses CLASSES =
      ArchConfiguration.withThreadLocalScope(
          configuration -> {
            // The rules need only the names of other classes, and Google's are huge.
            configuration.setResolveMissingDependenciesFromClassPath(false);
            return new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("io.nodekeel");
          });

  @Test
  void everyLibraryDeclaresOnlyWhatItMayUse() throws Exception {
    List<String> libraries =
        select(ROOT, "/project/modules/module").stream()
            .filter(
                module ->
                    !module.startsWith("examples/")
                        && !Set.of("bom", "cli", "fault-simulation", "e2e-tests", "release-tests", "benchmarks")
                            .contains(module))
            .toList();

    assertThat(MAY_USE.keySet()).containsExactlyInAnyOrderElementsOf(libraries);
    assertThat(dependencies(ROOT)).containsExactly("jspecify");
    for (String library : libraries) {
      assertThat(dependencies(ROOT.resolve(library)))
          .as(library)
          .isNotEmpty()
          .isSubsetOf(MAY_USE.get(library));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"engine", "scheduling", "gcp", "nebius", "externalgrpc"})
  void noModuleReachesIntoAnothersInternals(String module) {
    checkOnlyUsersOfInternals(module, "io.nodekeel." + module + "..");
  }

  /** The command ships with these two, so what it alone needs does not have to be API. */
  @ParameterizedTest
  @ValueSource(strings = {"simulator", "kubernetes"})
  void onlyTheCommandLineReachesInto(String module) {
    checkOnlyUsersOfInternals(module, "io.nodekeel." + module + "..", "io.nodekeel.cli..");
  }

  private static void checkOnlyUsersOfInternals(String module, String... users) {
    noClasses()
        .that()
        .resideOutsideOfPackages(users)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.nodekeel." + module + ".internal..")
        .check(CLASSES);
  }

  @Test
  void theEnginesInnerPackagesFormNoCycle() {
    slices().matching("io.nodekeel.engine.internal.(*)..").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void policiesArePure() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..internal.policy",
            "..internal.classic",
            "..internal.placement",
            "..internal.purchase",
            "..internal.guard")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "java.io..",
            "java.nio..",
            "java.net..",
            "java.util.concurrent..",
            "org.slf4j..",
            "..internal.runtime")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(Clock.class, Stopwatch.class)
        .check(CLASSES);
  }

  @Test
  void theCoreLeavesTheHostsJvmAloneAndUsesItsClock() {
    noClasses()
        .that()
        .resideInAnyPackage("io.nodekeel.api..", "io.nodekeel.engine..", "io.nodekeel.simulator..")
        .should()
        .callMethod(System.class, "exit", int.class)
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(Thread.class, "sleep", long.class)
        .orShould()
        .callMethod(Runtime.class, "addShutdownHook", Thread.class)
        .orShould()
        .accessField(System.class, "out")
        .check(CLASSES);
    fields()
        .that()
        .areStatic()
        .and()
        .areDeclaredInClassesThat()
        .resideOutsideOfPackage("io.nodekeel.cli..")
        .and()
        .areDeclaredInClassesThat()
        .areNotAnnotatedWith("io.grpc.stub.annotations.GrpcGenerated")
        .should()
        .beFinal()
        .check(CLASSES);
  }

  @Test
  void theSimulatedSchedulerDoesNotSeeThePlan() {
    noClasses()
        .that()
        .resideInAPackage("io.nodekeel.simulator.internal.world")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.nodekeel.api.policy")
        .check(CLASSES);
  }

  private static List<String> dependencies(Path module) throws Exception {
    return select(
        module,
        "/project/dependencies/dependency[not(scope='test' or scope='provided')]/artifactId");
  }

  private static List<String> select(Path module, String path) throws Exception {
    Document pom =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(module.resolve("pom.xml").toFile());
    NodeList found =
        (NodeList)
            XPathFactory.newInstance().newXPath().evaluate(path, pom, XPathConstants.NODESET);
    return IntStream.range(0, found.getLength())
        .mapToObj(i -> found.item(i).getTextContent())
        .toList();
  }
}
