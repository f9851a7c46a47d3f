package io.nodekeel.simulator.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import io.nodekeel.simulator.internal.faults.Simulation;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.implementation.bytecode.assign.Assigner;
import net.bytebuddy.matcher.ElementMatchers;

/**
 * A private copy of the engine and the simulator in which named methods can be made to give a fixed
 * answer. The shipped classes have no such switch.
 */
public final class Sabotage extends ClassLoader {
  /** What a method does in place of its own work. */
  public interface Substitute {
    Object answer(Object self, Object[] arguments) throws Exception;
  }

  private static final ThreadLocal<Map<String, Substitute>> ACTIVE =
      ThreadLocal.withInitial(Map::of);

  /** Methods are named {@code Class.method}, with the class's name below {@code internal}. */
  private final Set<String> methods;

  private final Set<String> rewritten = new HashSet<>();

  Sabotage(Set<String> methods) {
    super(Sabotage.class.getClassLoader());
    this.methods = methods;
  }

  /**
   * Runs seeds from {@code from} with the substitutes in place, and describes the first that is
   * {@code wanted}.
   */
  Optional<String> search(
      Map<String, Substitute> substitutes, long from, int seeds, Predicate<String> wanted)
      throws ReflectiveOperationException {
    Method run = loadClass(Simulation.class.getName()).getMethod("run", long.class);
    ACTIVE.set(substitutes);
    try {
      for (long seed = from; seed < from + seeds; seed++) {
        Object result = run.invoke(null, seed);
        String text =
            (String) result.getClass().getMethod("describe", int.class).invoke(result, 20);
        assertThat(rewritten)
            .as("methods that exist")
            .containsAll(Sets.filter(substitutes.keySet(), this::isLoaded));
        if (wanted.test(text)) {
          return Optional.of(text);
        }
      }
      return Optional.empty();
    } finally {
      ACTIVE.remove();
    }
  }

  /** For the rewritten methods; null unless the method is to be replaced. */
  public static Substitute substituteFor(String method) {
    return ACTIVE.get().isEmpty() ? null : ACTIVE.get().get(shortName(method));
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.matches("io\\.nodekeel\\.(engine|simulator)\\..*")
        || name.startsWith(getClass().getPackageName() + ".")) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : copy(name);
    }
  }

  private Class<?> copy(String name) throws ClassNotFoundException {
    ClassFileLocator files = ClassFileLocator.ForClassLoader.of(getParent());
    String prefix = shortName(name) + ".";
    String[] own =
        methods.stream()
            .filter(method -> method.startsWith(prefix))
            .map(method -> method.substring(prefix.length()))
            .toArray(String[]::new);
    try {
      byte[] code = files.locate(name).resolve();
      if (own.length > 0) {
        Class<?> original = getParent().loadClass(name);
        Stream.of(original.getDeclaredMethods())
            .forEach(method -> rewritten.add(prefix + method.getName()));
        code =
            new ByteBuddy()
                .redefine(original, files)
                .visit(Advice.to(Detour.class).on(ElementMatchers.namedOneOf(own)))
                .make()
                .getBytes();
      }
      return defineClass(name, code, 0, code.length);
    } catch (IOException | IllegalStateException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private boolean isLoaded(String method) {
    String type = method.substring(0, method.lastIndexOf('.') + 1);
    return rewritten.stream().anyMatch(other -> other.startsWith(type));
  }

  private static String shortName(String name) {
    return name.substring(
        name.indexOf("internal.") < 0 ? 0 : name.indexOf("internal.") + "internal.".length());
  }

  /** Byte Buddy copies these two into each named method. */
  static final class Detour {
    private Detour() {}

    @Advice.OnMethodEnter(skipOn = Advice.OnNonDefaultValue.class)
    static Substitute enter(@Advice.Origin("#t.#m") String method) {
      return substituteFor(method);
    }

    @Advice.OnMethodExit
    @SuppressWarnings("UnusedVariable") // Assigning to the result is what changes it.
    static void exit(
        @Advice.Enter Substitute substitute,
        @Advice.This(optional = true) Object self,
        @Advice.AllArguments Object[] arguments,
        @Advice.Return(readOnly = false, typing = Assigner.Typing.DYNAMIC) Object result)
        throws Exception {
      if (substitute != null) {
        result = substitute.answer(self, arguments);
      }
    }
  }
}
