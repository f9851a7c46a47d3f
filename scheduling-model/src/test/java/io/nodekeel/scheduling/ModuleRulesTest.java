package io.nodekeel.scheduling;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ModuleRulesTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.nodekeel.scheduling");

  @Test
  void usesOnlyJacksonsAnnotationsSoThatItAlsoRunsOnJackson3() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("com.fasterxml..", "tools.jackson..")
                .and(resideInAPackage("com.fasterxml.jackson.annotation").negate()))
        .check(MAIN);
  }

  @Test
  void usesNoOtherNodekeelModule() {
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.nodekeel..")
                .and(resideInAPackage("io.nodekeel.scheduling..").negate()))
        .check(MAIN);
  }
}
