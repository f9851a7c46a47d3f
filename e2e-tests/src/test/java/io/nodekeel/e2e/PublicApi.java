package io.nodekeel.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.Parameterizable;
import javax.lang.model.element.TypeElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;
import javax.lang.model.util.ElementFilter;
import javax.lang.model.util.Elements;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** The types that some source files offer to their users, as the compiler sees them. */
final class PublicApi implements AutoCloseable {
  private static final Pattern THREAD_SAFETY = Pattern.compile("(?i)\\b(immutable|threads?)\\b");

  private final StandardJavaFileManager files;
  private final Elements elements;
  private final List<TypeElement> types = new ArrayList<>();

  /** Other types come from the class path. Method bodies are not compiled. */
  PublicApi(List<Path> sources) throws IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    files = compiler.getStandardFileManager(null, Locale.ROOT, UTF_8);
    // Annotations that only the build needs are missing; a missing type of a signature is reported.
    JavacTask task =
        (JavacTask)
            compiler.getTask(
                null,
                files,
                ignored -> {},
                List.of("-proc:none", "-classpath", System.getProperty("java.class.path")),
                null,
                files.getJavaFileObjectsFromPaths(sources));
    elements = task.getElements();
    Trees trees = Trees.instance(task);
    var units = task.parse();
    var unused = elements.getTypeElement("java.lang.Object"); // Enters the parsed declarations.
    for (var unit : units) {
      for (var declaration : unit.getTypeDecls()) {
        if (trees.getElement(new TreePath(new TreePath(unit), declaration))
                instanceof TypeElement type
            && !isInternal(type)) {
          collect(type);
        }
      }
    }
  }

  List<String> typeNames() {
    return types.stream().map(TypeElement::toString).toList();
  }

  List<String> withoutJavadoc() {
    return types.stream()
        .filter(type -> javadoc(type).isBlank())
        .map(TypeElement::toString)
        .toList();
  }

  /**
   * The types whose Javadoc does not mention thread safety. A supertype of ours may say it instead.
   * Enums, annotations, exceptions and holders of static members are exempt.
   */
  List<String> silentOnThreadSafety() {
    return types.stream()
        .filter(type -> hasState(type) && !statesThreadSafety(type))
        .map(TypeElement::toString)
        .toList();
  }

  /** Inherited members count, since a hidden superclass may bring them. */
  List<String> exposingInternals() {
    List<String> found = new ArrayList<>();
    for (TypeElement type : types) {
      Stream.concat(
              Stream.of(type),
              elements.getAllMembers(type).stream()
                  .filter(
                      member ->
                          isVisible(member) && isOurs(member) && !(member instanceof TypeElement)))
          .forEach(
              element ->
                  signatureOf(element)
                      .flatMap(PublicApi::namedIn)
                      .filter(this::isUnusable)
                      .distinct()
                      .forEach(
                          hidden ->
                              found.add(
                                  type
                                      + (element.equals(type) ? "" : "#" + element.getSimpleName())
                                      + " exposes "
                                      + hidden.asElement())));
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    files.close();
  }

  private void collect(TypeElement type) {
    if (isVisible(type)) {
      types.add(type);
      ElementFilter.typesIn(type.getEnclosedElements()).forEach(this::collect);
    }
  }

  private String javadoc(TypeElement type) {
    return Strings.nullToEmpty(elements.getDocComment(type));
  }

  private boolean statesThreadSafety(TypeElement type) {
    return THREAD_SAFETY.matcher(javadoc(type)).find()
        || supertypes(type).filter(types::contains).anyMatch(this::statesThreadSafety);
  }

  private static boolean hasState(TypeElement type) {
    boolean onlyStatic =
        type.getKind() == ElementKind.CLASS
            && supertypes(type).allMatch(parent -> parent.toString().equals("java.lang.Object"))
            && type.getEnclosedElements().stream()
                .filter(PublicApi::isVisible)
                .allMatch(member -> member.getModifiers().contains(Modifier.STATIC));
    return !onlyStatic
        && type.getKind() != ElementKind.ENUM
        && type.getKind() != ElementKind.ANNOTATION_TYPE
        && !isThrowable(type);
  }

  private static boolean isThrowable(TypeElement type) {
    return type.toString().equals("java.lang.Throwable")
        || supertypes(type).anyMatch(PublicApi::isThrowable);
  }

  private static Stream<TypeElement> supertypes(TypeElement type) {
    return Stream.concat(Stream.of(type.getSuperclass()), type.getInterfaces().stream())
        .filter(parent -> parent.getKind() == TypeKind.DECLARED)
        .map(parent -> (TypeElement) ((DeclaredType) parent).asElement());
  }

  private static Stream<TypeMirror> signatureOf(Element element) {
    List<TypeMirror> parts = new ArrayList<>();
    if (element instanceof Parameterizable generic) {
      generic.getTypeParameters().forEach(parameter -> parts.addAll(parameter.getBounds()));
    }
    if (element instanceof TypeElement type) {
      parts.add(type.getSuperclass());
      parts.addAll(type.getInterfaces());
    } else if (element instanceof ExecutableElement method) {
      parts.add(method.getReturnType());
      method.getParameters().forEach(parameter -> parts.add(parameter.asType()));
      parts.addAll(method.getThrownTypes());
    } else {
      parts.add(element.asType());
    }
    return parts.stream();
  }

  private static Stream<DeclaredType> namedIn(TypeMirror type) {
    return switch (type.getKind()) {
      case DECLARED, ERROR ->
          Stream.concat(
              Stream.of((DeclaredType) type),
              ((DeclaredType) type).getTypeArguments().stream().flatMap(PublicApi::namedIn));
      case ARRAY -> namedIn(((ArrayType) type).getComponentType());
      case WILDCARD ->
          Stream.of(((WildcardType) type).getExtendsBound(), ((WildcardType) type).getSuperBound())
              .filter(Objects::nonNull)
              .flatMap(PublicApi::namedIn);
      default -> Stream.empty();
    };
  }

  private boolean isUnusable(DeclaredType type) {
    return type.getKind() == TypeKind.ERROR || isInternal(type.asElement());
  }

  private boolean isInternal(Element element) {
    return (packageOf(element) + ".").contains(".internal.");
  }

  private boolean isOurs(Element element) {
    return packageOf(element).startsWith("io.nodekeel.");
  }

  private String packageOf(Element element) {
    return elements.getPackageOf(element).getQualifiedName().toString();
  }

  private static boolean isVisible(Element element) {
    return element.getModifiers().contains(Modifier.PUBLIC)
        || element.getModifiers().contains(Modifier.PROTECTED);
  }
}
