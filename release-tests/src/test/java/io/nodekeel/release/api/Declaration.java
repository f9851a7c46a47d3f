package io.nodekeel.release.api;

import static java.util.stream.Collectors.joining;
import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_ANNOTATION;
import static org.objectweb.asm.Opcodes.ACC_ENUM;
import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static org.objectweb.asm.Opcodes.ACC_PROTECTED;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_VARARGS;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Type;

/**
 * One line of a baseline. It reads as Java with erased types, followed by any generic signature in
 * the JVM's notation.
 *
 * @param type what a field holds or a method returns; a class's superclass
 * @param parameters null unless it is a method
 * @param others what a method throws; a class's interfaces
 */
record Declaration(
    int access,
    String name,
    Type type,
    @Nullable List<Type> parameters,
    List<Type> others,
    @Nullable String signature) {

  private static final ImmutableMap<String, Integer> MODIFIERS =
      ImmutableMap.of(
          "public", ACC_PUBLIC,
          "protected", ACC_PROTECTED,
          "abstract", ACC_ABSTRACT,
          "static", ACC_STATIC,
          "final", ACC_FINAL,
          "varargs", ACC_VARARGS,
          "enum", ACC_ENUM,
          "annotation", ACC_ANNOTATION,
          "interface", ACC_INTERFACE);
  private static final Map<String, Type> PRIMITIVES =
      Stream.of("V", "Z", "C", "B", "S", "I", "F", "J", "D")
          .map(Type::getType)
          .collect(ImmutableMap.toImmutableMap(Type::getClassName, type -> type));
  private static final Pattern LINE =
      Pattern.compile(
          " *(?<modifiers>(?:(?:%s) )*)".formatted(String.join("|", MODIFIERS.keySet()))
              + "(?:class (?<class>\\S+) extends (?<super>\\S+)"
              + "|(?<type>\\S+) (?<name>[^ (]+)(?:\\((?<parameters>.*?)\\))?)"
              + "(?: (?:implements|throws) (?<others>.+?))?(?: +// (?<signature>.+))?");

  static Declaration parse(String line) {
    Matcher parts = LINE.matcher(line);
    if (!parts.matches()) {
      throw new IllegalArgumentException("not a line of an API baseline: " + line);
    }
    boolean isClass = parts.group("class") != null;
    return new Declaration(
        Splitter.on(' ')
            .omitEmptyStrings()
            .splitToStream(parts.group("modifiers"))
            .mapToInt(MODIFIERS::get)
            .sum(),
        parts.group(isClass ? "class" : "name"),
        typeOf(parts.group(isClass ? "super" : "type")),
        parts.group("parameters") == null ? null : typesOf(parts.group("parameters")),
        parts.group("others") == null ? List.of() : typesOf(parts.group("others")),
        parts.group("signature"));
  }

  String asClass() {
    return line("class " + name + " extends " + type.getClassName(), " implements ");
  }

  String asMember() {
    String list = parameters == null ? "" : "(" + namesOf(parameters) + ")";
    return "  " + line(type.getClassName() + " " + name + list, " throws ");
  }

  String[] otherNames() {
    return others.stream().map(Type::getInternalName).toArray(String[]::new);
  }

  private String line(String subject, String beforeOthers) {
    return MODIFIERS.entrySet().stream()
            .filter(modifier -> (access & modifier.getValue()) != 0)
            .map(modifier -> modifier.getKey() + " ")
            .collect(joining())
        + subject
        + (others.isEmpty() ? "" : beforeOthers + namesOf(others))
        + (signature == null ? "" : "  // " + signature);
  }

  private static String namesOf(List<Type> types) {
    return types.stream().map(Type::getClassName).collect(joining(", "));
  }

  private static List<Type> typesOf(String names) {
    return Splitter.on(", ")
        .omitEmptyStrings()
        .splitToStream(names)
        .map(Declaration::typeOf)
        .toList();
  }

  private static Type typeOf(String name) {
    return name.endsWith("[]")
        ? Type.getType("[" + typeOf(name.substring(0, name.length() - 2)).getDescriptor())
        : PRIMITIVES.getOrDefault(name, Type.getObjectType(name.replace('.', '/')));
  }
}
