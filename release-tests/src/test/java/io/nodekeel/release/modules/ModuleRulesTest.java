package io.nodekeel.release.modules;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Which module may use what, as the poms declare it and as the classes do. */
class ModuleRulesTest {
  /** The compile and run-time dependencies that each module may have, besides JSpecify. */
  private static final ImmutableMap<String, Set<String>> MAY_USE =
      ImmutableMap.<String, Set<String>>builder()
          .put("sdk-api", Set.of("guava", "slf4j-api"))
          .put(
              "sdk-engine",
              Set.of("nodekeel-sdk-api", "slf4j-api", "snakeyaml-engine", "cron-utils"))
          .put("sdk-simulator", Set.of("nodekeel-sdk-engine", "commons-csv", "snakeyaml-engine"))
          .put("sdk-testkit", Set.of("nodekeel-sdk-api", "junit-jupiter-api"))
          .put(
              "sdk-kubernetes",
              Set.of(
                  "nodekeel-sdk-api",
                  "nodekeel-sdk-engine",
                  "nodekeel-scheduling-model",
                  "cel",
                  "protobuf-java",
                  "re2j",
                  "antlr4-runtime",
                  "threeten-extra",
                  "micrometer-core"))
          .put(
              "provider-nebius",
              Set.of(
                  "nodekeel-sdk-api",
                  "slf4j-api",
                  "protobuf-java",
                  "grpc-protobuf",
                  "grpc-stub",
                  "grpc-netty-shaded",
                  "gson"))
          .put(
              "provider-gcp/compute",
              Set.of(
                  "nodekeel-sdk-api",
                  "slf4j-api",
                  "snakeyaml-engine",
                  "google-cloud-compute",
                  "grpc-api",
                  "protobuf-java",
                  "protobuf-java-util",
                  "gson"))
          .put(
              "provider-gcp/machinepool",
              Set.of(
                  "nodekeel-provider-gcp",
                  "slf4j-api",
                  "kubernetes-client-api",
                  "generator-annotations",
                  "operator-framework-core"))
          .put(
              "bridge-externalgrpc",
              Set.of(
                  "nodekeel-sdk-api",
                  "slf4j-api",
                  "protobuf-java",
                  "grpc-protobuf",
                  "grpc-stub",
                  "grpc-netty-shaded"))
          .put(
              "scheduling-model",
              Set.of("kubernetes-client-api", "generator-annotations", "guava", "slf4j-api"))
          .put("bom", Set.of())
          .put("fault-simulation", Set.of("nodekeel-sdk-simulator"))
          .put(
              "cli",
              Set.of(
                  "nodekeel-sdk-simulator",
                  "nodekeel-fault-simulation",
                  "nodekeel-scheduling-model",
                  "nodekeel-sdk-kubernetes",
                  "nodekeel-bridge-externalgrpc",
                  "nodekeel-provider-gcp-machinepool",
                  "nodekeel-provider-gcp",
                  "nodekeel-provider-nebius",
                  "kubernetes-client",
                  "kubernetes-httpclient-jdk",
                  "micrometer-registry-prometheus",
                  "jackson-databind",
                  "snakeyaml-engine",
                  "snakeyaml",
                  "picocli",
                  "slf4j-simple"))
          .put(
              "examples/machinepool",
              Set.of(
                  "nodekeel-provider-gcp-machinepool",
                  "kubernetes-client",
                  "kubernetes-httpclient-jdk",
                  "slf4j-simple"))
          .put("examples/provider", Set.of("nodekeel-sdk-api"))
          .put("examples/policy", Set.of("nodekeel-sdk-simulator", "slf4j-simple"))
          .put(
              "examples/embedding",
              Set.of(
                  "nodekeel-sdk-kubernetes",
                  "kubernetes-client",
                  "nodekeel-example-provider",
                  "nodekeel-sdk-simulator",
                  "slf4j-simple"))
          .put(
              "examples/operator",
              Set.of(
                  "nodekeel-sdk-kubernetes",
                  "operator-framework-core",
                  "kubernetes-client",
                  "kubernetes-httpclient-jdk",
                  "nodekeel-example-provider",
                  "slf4j-simple"))
          .put(
              "examples/spring-boot",
              Set.of(
                  "nodekeel-sdk-kubernetes",
                  "kubernetes-client",
                  "kubernetes-httpclient-jdk",
                  "spring-boot-starter-webmvc",
                  "spring-boot-starter-actuator",
                  "nodekeel-example-provider"))
          .put("benchmarks", Set.of("nodekeel-cli", "nodekeel-sdk-testkit"))
          .put("e2e-tests", Set.of())
          .put("release-tests", Set.of())
          .buildOrThrow();

  /** These are always built and shipped with the modules whose internals they use. */
  private static final ImmutableMap<String, Set<String>> UNPUBLISHED_MAY_USE_INTERNALS_OF =
      ImmutableMap.of(
          "fault-simulation", Set.of("sdk-simulator"),
          "cli", Set.of("sdk-api", "sdk-simulator", "sdk-kubernetes", "fault-simulation"),
          "benchmarks", Set.of("sdk-simulator", "sdk-kubernetes"));

  private static final List<MavenModule> MODULES = MavenModule.all();

  private static final JavaClasses CLASSES =
      ArchConfiguration.withThreadLocalScope(
          configuration -> {
            // The rules need only the names of other classes, and Google's are huge.
            configuration.setResolveMissingDependenciesFromClassPath(false);
            return new ClassFileImporter()
                .importPaths(
                    MODULES.stream()
                        .filter(MavenModule::hasMainCode)
                        .map(MavenModule::classes)
                        .toList());
          });

  @Test
  void everyModuleHasARowAndInheritsOnlyJSpecify() {
    assertThat(MODULES)
        .map(MavenModule::folder)
        .containsExactlyInAnyOrderElementsOf(MAY_USE.keySet());
    assertThat(MavenModule.PARENT.dependencies()).containsExactly("jspecify");
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("MODULES")
  void aModuleDeclaresOnlyWhatItMayUse(MavenModule module) {
    assertThat(MAY_USE.get(module.folder())).containsAll(module.dependencies());
  }

  /** Internal packages change in any release, so a jar that uses them fits one version only. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("modulesWithCode")
  void aModuleUsesOnlyTheInternalsOfThoseThatItIsPinnedTo(MavenModule module) {
    Set<String> internalPackages = new HashSet<>();
    for (MavenModule other : MODULES) {
      if (!other.equals(module) && !mayUseInternals(module, other)) {
        classesOf(other).stream()
            .map(JavaClass::getPackageName)
            .filter(PackageCycles::isInternal)
            .forEach(internalPackages::add);
      }
    }

    assertThat(internalPackages).isNotEmpty();
    assertThat(
            classesOf(module).stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> internalPackages.contains(use.getTargetClass().getPackageName()))
                .map(Dependency::getDescription))
        .as("uses of internals; a library has to depend on version ${nodekeel.pinned} for them")
        .isEmpty();
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("modulesWithCode")
  void aModulesPackagesFormNoCycle(MavenModule module) {
    List<JavaClass> classes = classesOf(module);

    assertThat(classes).as("compiled classes").isNotEmpty();
    assertThat(PackageCycles.among(classes)).isEmpty();
  }

  @Test
  void policiesArePure() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "..internal.policy..",
            "..internal.explain",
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
  void theDefaultPolicyGrowsInOnePlaceAndRemovesInOne() {
    assertThat(policyClassesThatMake("Action$Grow")).containsOnly("Growth", "ReplacementGrowth");
    assertThat(policyClassesThatMake("Action$Remove")).containsOnly("Disruptor");
    assertThat(policyClassesThatMake("Action$Withdraw")).containsOnly("Disruptor");
    assertThat(policyClassesThatMake("RemovalLedger")).containsOnly("Disruptor");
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

  static Stream<MavenModule> modulesWithCode() {
    return MODULES.stream().filter(MavenModule::hasMainCode);
  }

  private static boolean mayUseInternals(MavenModule user, MavenModule owner) {
    return user.isPublished()
        ? user.pinnedDependencies().contains(owner.artifactId())
        : UNPUBLISHED_MAY_USE_INTERNALS_OF
            .getOrDefault(user.folder(), Set.of())
            .contains(owner.folder());
  }

  private static List<JavaClass> classesOf(MavenModule module) {
    return CLASSES.stream()
        .filter(
            type -> Path.of(type.getSource().orElseThrow().getUri()).startsWith(module.classes()))
        .toList();
  }

  private static List<String> policyClassesThatMake(String type) {
    return CLASSES.stream()
        .filter(each -> each.getPackageName().contains(".internal.policy"))
        .filter(
            each ->
                each.getConstructorCallsFromSelf().stream()
                    .anyMatch(call -> call.getTargetOwner().getName().endsWith("." + type)))
        .map(JavaClass::getSimpleName)
        .toList();
  }
}
