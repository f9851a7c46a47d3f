package io.nodekeel.release.api;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiChangeStatus;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiMethod;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Asks japicmp what a change of {@link ApiText} breaks. */
public final class Compatibility {
  private Compatibility() {}

  /** A line for each change that stops some user of the old API from compiling or linking. */
  public static List<String> breaks(String before, String after, Path scratch) throws IOException {
    List<String> classPath =
        Splitter.on(File.pathSeparator).splitToList(System.getProperty("java.class.path"));
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    Path oldJar = Stubs.write(before, scratch.resolve("before.jar"));
    Path newJar = Stubs.write(after, scratch.resolve("after.jar"));
    options.setOldClassPath(Lists.asList(oldJar.toString(), classPath.toArray(String[]::new)));
    options.setNewClassPath(Lists.asList(newJar.toString(), classPath.toArray(String[]::new)));
    // The old API may name a class that is gone from another library, whose own check reports it.
    options.getIgnoreMissingClasses().setIgnoreAllMissingClasses(true);

    List<String> breaks = new ArrayList<>();
    for (JApiClass type :
        new JarArchiveComparator(options)
            .compare(
                new JApiCmpArchive(oldJar.toFile(), "before"),
                new JApiCmpArchive(newJar.toFile(), "after"))) {
      String name = type.getFullyQualifiedName();
      collect(name, type, breaks);
      if (type.getChangeStatus() == JApiChangeStatus.REMOVED) {
        continue;
      }
      collect(name, type.getSuperclass(), breaks);
      type.getInterfaces().forEach(supertype -> collect(name, supertype, breaks));
      type.getFields().forEach(field -> collect(name + "." + field.getName(), field, breaks));
      for (JApiBehavior member : Iterables.concat(type.getConstructors(), type.getMethods())) {
        String place = name + "." + member.getName();
        collect(place, member, breaks);
        member.getParameters().forEach(parameter -> collect(place, parameter, breaks));
        if (member instanceof JApiMethod method) {
          collect(place, method.getReturnType(), breaks);
        }
      }
    }
    return breaks;
  }

  private static void collect(String place, JApiCompatibility element, List<String> breaks) {
    for (JApiCompatibilityChange change : element.getCompatibilityChanges()) {
      if (!change.isBinaryCompatible() || !change.isSourceCompatible()) {
        breaks.add(place + ": " + change.getType());
      }
    }
  }
}
