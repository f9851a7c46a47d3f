package io.nodekeel.cli;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.io.Resources;
import com.google.common.reflect.ClassPath;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.nodekeel.api.config.Settings;
import io.nodekeel.simulator.BurstPlan;
import io.nodekeel.simulator.Replay;
import io.nodekeel.simulator.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Loads the classes that a first decision needs, so that the launcher can have the JVM archive
 * them. It opens no connection and reads none of the user's files.
 */
public final class TrainingRun {

  /** Only a live cluster would run this code, so its classes are loaded by name. */
  private static final Pattern LIVE_CLASSES =
      Pattern.compile(
          "io\\.nodekeel\\.(api|cli|engine|kubernetes)\\.(?!.*shaded).*"
              + "|io\\.fabric8\\.kubernetes\\.client\\.(dsl\\.internal|extended|http|impl|jdkhttp|utils)\\..*"
              + "|(jdk\\.internal\\.net\\.http|sun\\.net\\.httpserver|sun\\.security\\.(ssl|ec))\\..*");

  private TrainingRun() {}

  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory("nodekeel-training");
    try {
      String[] plan = {
        "plan",
        "--cluster",
        copy("cluster.yaml", folder),
        "--groups",
        copy("groups.csv", folder),
        "--config",
        copy("nodekeel.yaml", folder)
      };
      int status =
          Nodekeel.run(
              new PrintWriter(Writer.nullWriter()), new PrintWriter(System.err, true, UTF_8), plan);
      checkState(status == 0, "the sample cluster could not be planned");
    } finally {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
    Workload day = Workload.sample(1);
    BurstPlan.of(day, Settings.EMPTY);
    Replay.of(day).run();
    new KubernetesClientBuilder().withConfig(Config.empty()).build().close();
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new JvmMemoryMetrics().bindTo(meters);
    meters.scrape();
    loadLiveClasses();
  }

  private static String copy(String name, Path folder) throws IOException {
    byte[] content =
        Resources.toByteArray(Resources.getResource(TrainingRun.class, "training/" + name));
    return Files.write(folder.resolve(name), content).toString();
  }

  private static void loadLiveClasses() throws IOException {
    ClassPath.from(ClassLoader.getSystemClassLoader())
        .getAllClasses()
        .forEach(each -> load(each.getName()));
    for (ModuleReference module : ModuleFinder.ofSystem().findAll()) {
      try (ModuleReader reader = module.open();
          Stream<String> files = reader.list()) {
        files
            .filter(file -> file.endsWith(".class"))
            .forEach(file -> load(file.replace(".class", "").replace('/', '.')));
      }
    }
  }

  private static void load(String name) {
    if (LIVE_CLASSES.matcher(name).matches()) {
      try {
        Class.forName(name, /* initialize= */ false, ClassLoader.getSystemClassLoader());
      } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
        // A command cannot load it either.
      }
    }
  }
}
