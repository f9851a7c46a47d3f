package io.nodekeel.engine.internal.config;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.api.provider.CloudProvider;
import io.nodekeel.api.provider.CloudProviderFactory;
import io.nodekeel.api.provider.ProviderCatalog;
import io.nodekeel.api.provider.ProviderContext;
import io.nodekeel.engine.internal.log.UntrustedText;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;

/**
 * Where the provider comes from.
 *
 * @param settings the keys that it accepts under {@code provider.}
 * @param owned whether the autoscaler makes it, and so must close it
 */
public record ProviderSource(
    Function<ProviderContext, CloudProvider> maker, List<Setting<?>> settings, boolean owned) {

  private static final Setting<String> ANY_KEY = Setting.text("*", "Any key of a provider.");

  /**
   * A provider that stands in for the one in the settings, whose keys are checked all the same if
   * its plug-in is on the class path.
   */
  public static ProviderSource given(
      CloudProvider provider, Settings settings, ClassLoader loader) {
    return new ProviderSource(
        context -> provider,
        settings.section("provider").find(ANY_KEY).isEmpty()
            ? List.of()
            : keysFor(settings, ProviderCatalog.discover(loader)),
        false);
  }

  /** The plug-in that {@code provider.name} names. */
  public static ProviderSource named(
      Settings settings, List<Setting<?>> hostSettings, ClassLoader loader) {
    ProviderCatalog catalog = ProviderCatalog.discover(loader);
    Optional<String> name = settings.find(EngineSettings.PROVIDER);
    if (name.isEmpty()) {
      // A mistyped key is the likelier cause, and the more useful message.
      EngineSettings.validate(settings, keysFor(settings, catalog), hostSettings);
      throw new ConfigException(
          "setting 'provider.name' is required; the class path offers "
              + catalog.factories().keySet());
    }
    CloudProviderFactory factory = catalog.factory(name.get());
    catalog
        .problems()
        .forEach(
            problem ->
                LoggerFactory.getLogger(ProviderSource.class)
                    .warn("Skipping a provider: {}", problem));
    return new ProviderSource(factory::create, factory.settings(), true);
  }

  private static List<Setting<?>> keysFor(Settings settings, ProviderCatalog catalog) {
    Optional<String> name = settings.find(EngineSettings.PROVIDER);
    if (name.isEmpty()) {
      return catalog.factories().values().stream()
          .flatMap(factory -> factory.settings().stream())
          .toList();
    }
    // A name that is nearly a plug-in's is refused as a typo.
    return Spelling.nearMiss(name.get(), catalog.factories().keySet())
        .map(near -> Ascii.equalsIgnoreCase(near, name.get()) ? near : name.get())
        .map(chosen -> catalog.factory(chosen).settings())
        .orElse(List.of(ANY_KEY));
  }

  public CloudProvider create(ProviderContext context) {
    try {
      return requireNonNull(maker.apply(context), "its factory returned null");
    } catch (ConfigException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      // The cause is left out because its message cannot be cleaned.
      throw new ConfigException(
          "the provider cannot be created: "
              + redactor(context.settings()).apply(UntrustedText.describe(e)));
    }
  }

  /** Blanks out the provider's secrets, in case one of its exceptions quotes them. */
  public UnaryOperator<String> redactor(Settings providerSettings) {
    return Secrets.redactor(settings, providerSettings);
  }
}
