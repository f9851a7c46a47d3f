package io.nodekeel.cli.providers;

import io.nodekeel.api.config.Setting;
import io.nodekeel.api.provider.ProviderCatalog;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "providers",
    description = "Lists the cloud plug-ins on the class path, with their settings.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ProvidersCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Override
  public void run() {
    ProviderCatalog catalog =
        ProviderCatalog.discover(Thread.currentThread().getContextClassLoader());
    PrintWriter out = spec.commandLine().getOut();
    catalog.factories().keySet().forEach(out::println);
    catalog
        .factories()
        .forEach(
            (name, factory) -> {
              out.println();
              out.println(
                  factory.settings().isEmpty()
                      ? "There are no settings of " + name + "."
                      : "Settings of " + name + ":");
              for (Setting<?> setting : factory.settings()) {
                out.println(
                    "  provider."
                        + setting.key()
                        + (setting.isSecret()
                            ? " (secret)"
                            : setting
                                .defaultText()
                                .map(text -> " (default " + text + ")")
                                .orElse("")));
                out.println("      " + setting.description());
              }
            });
    catalog
        .problems()
        .forEach(
            problem ->
                spec.commandLine().getErr().println("nodekeel: skipped a provider: " + problem));
  }
}
