package io.nodekeel.release.api;

import static java.util.Comparator.comparing;
import static org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ASM9;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** Writes the API of compiled classes as text that can be reviewed, and {@link Stubs} reads. */
public final class ApiText {
  private static final String HEADER =
      "# The public API, which later releases must keep. bin/api-baseline writes this file.\n";

  private final Map<String, ClassNode> classes = new HashMap<>();

  private ApiText() {}

  /** The public and protected declarations under a folder, but for {@code internal} packages. */
  public static String of(Path folder) throws IOException {
    ApiText api = new ApiText();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(file -> file.toString().endsWith(".class")).toList()) {
        ClassNode type = new ClassNode();
        new ClassReader(Files.readAllBytes(file)).accept(type, ClassReader.SKIP_CODE);
        api.classes.put(type.name, type);
      }
    }
    return api.text();
  }

  private String text() {
    Set<String> names = new TreeSet<>(comparing(ApiText::packageOf).thenComparing(name -> name));
    classes.values().stream()
        .filter(this::isApi)
        .forEach(type -> addWithSupertypes(type.name, names));

    StringBuilder text = new StringBuilder(HEADER);
    String current = "";
    for (String name : names) {
      if (!packageOf(name).equals(current)) {
        current = packageOf(name);
        text.append("\npackage ").append(current.replace('/', '.')).append('\n');
      }
      append(withoutOwnPackage(classes.get(name)), text.append('\n'));
    }
    return text.toString();
  }

  private boolean isApi(ClassNode type) {
    return !type.name.contains("/internal/")
        && isVisible(type.access)
        && type.innerClasses.stream()
            .filter(self -> self.name.equals(type.name))
            .allMatch(self -> self.outerName != null && isApi(classes.get(self.outerName)));
  }

  /** The public members of a non-public supertype are part of the API too. */
  private void addWithSupertypes(String name, Set<String> names) {
    ClassNode type = classes.get(name);
    if (type != null && names.add(name)) {
      addWithSupertypes(type.superName, names);
      type.interfaces.forEach(supertype -> addWithSupertypes(supertype, names));
    }
  }

  private static void append(ClassNode type, StringBuilder text) {
    Declaration head =
        new Declaration(
            type.access,
            type.name,
            Type.getObjectType(type.superName),
            null,
            types(type.interfaces),
            type.signature);
    Stream<Declaration> fields =
        type.fields.stream()
            .map(
                field ->
                    new Declaration(
                        field.access,
                        field.name,
                        Type.getType(field.desc),
                        null,
                        List.of(),
                        field.signature));
    Stream<Declaration> methods =
        type.methods.stream()
            .map(
                method ->
                    new Declaration(
                        method.access,
                        method.name,
                        Type.getReturnType(method.desc),
                        List.of(Type.getArgumentTypes(method.desc)),
                        types(method.exceptions),
                        method.signature));

    text.append(head.asClass()).append('\n');
    Stream.concat(fields, methods)
        .filter(member -> isVisible(member.access()))
        .sorted(comparing(Declaration::name).thenComparing(Declaration::asMember))
        .forEach(member -> text.append(member.asMember()).append('\n'));
  }

  private static ClassNode withoutOwnPackage(ClassNode type) {
    String own = packageOf(type.name);
    ClassNode shortened = new ClassNode();
    type.accept(
        new ClassRemapper(
            shortened,
            new Remapper(ASM9) {
              @Override
              public String map(String name) {
                return packageOf(name).equals(own) ? name.substring(own.length() + 1) : name;
              }
            }));
    return shortened;
  }

  private static boolean isVisible(int access) {
    return (access & (ACC_PUBLIC | ACC_PROTECTED)) != 0 && (access & ACC_SYNTHETIC) == 0;
  }

  private static String packageOf(String name) {
    return name.substring(0, Math.max(0, name.lastIndexOf('/')));
  }

  private static List<Type> types(List<String> names) {
    return names.stream().map(Type::getObjectType).toList();
  }
}
