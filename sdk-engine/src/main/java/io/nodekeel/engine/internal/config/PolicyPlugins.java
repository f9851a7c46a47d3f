package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.config.Spelling;
import io.nodekeel.api.internal.plugin.PluginCatalog;
import io.nodekeel.api.policy.ScalingPolicy;
import io.nodekeel.api.policy.ScalingPolicyFactory;
import io.nodekeel.engine.internal.log.UntrustedText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The policies on the class path, besides the built-in ones. */
public final class PolicyPlugins {
  private static final Setting<String> ANY_KEY = Setting.text("policies.*", "Any key of a policy.");

  private static final PluginCatalog.Kind<ScalingPolicyFactory> POLICIES =
      new PluginCatalog.Kind<>(
          "policy",
          ScalingPolicyFactory.class,
          PolicyPlugins::nameOf,
          ScalingPolicyFactory::settings);

  private record Context(Settings settings, ScalingPolicy defaultPolicy)
      implements ScalingPolicyFactory.Context {}

  private final Supplier<PluginCatalog<ScalingPolicyFactory>> catalog;

  /** The class path is searched only once something is asked of a plug-in. */
  public PolicyPlugins(ClassLoader loader) {
    catalog = Suppliers.memoize(() -> new PluginCatalog<>(POLICIES, loader));
  }

  public PluginCatalog<ScalingPolicyFactory> catalog() {
    return catalog.get();
  }

  /** The plug-ins' keys with their prefix, if the settings have any such key. */
  public List<Setting<?>> keysFor(Settings settings) {
    List<Setting<?>> keys = new ArrayList<>();
    if (settings.find(ANY_KEY).isPresent()) {
      catalog()
          .factories()
          .forEach(
              (name, factory) ->
                  factory.settings().forEach(key -> keys.add(key.under("policies." + name + "."))));
    }
    return keys;
  }

  /** Throws {@link ConfigException} unless the setting {@code policy} names a usable policy. */
  public void validateChoice(Settings settings) {
    String name = settings.get(EngineSettings.POLICY);
    if (!EngineSettings.POLICY_NAMES.contains(name) && !catalog().factories().containsKey(name)) {
      List<String> names = names();
      throw new ConfigException(
          settings.origin(EngineSettings.POLICY).orElseThrow()
              + ": setting 'policy' must be "
              + String.join(", ", names.subList(0, names.size() - 1))
              + " or "
              + Iterables.getLast(names)
              + catalog().problemLines());
    }
  }

  /** Creates the plug-in's policy, or throws {@link ConfigException}. */
  public ScalingPolicy create(String name, Settings settings, ScalingPolicy defaultPolicy) {
    String key = Ascii.toLowerCase(name);
    ScalingPolicyFactory factory = catalog().factories().get(key);
    if (factory == null) {
      throw new ConfigException(
          "there is no policy '"
              + name
              + "'"
              + Spelling.suggestion(name, names())
              + catalog().problemLines());
    }
    Settings own = settings.section("policies." + key);
    try {
      return requireNonNull(
          factory.create(new Context(own, defaultPolicy)), "its factory returned null");
    } catch (ConfigException e) {
      throw e;
    } catch (RuntimeException | Error e) {
      // The cause is left out because its message cannot be cleaned.
      throw new ConfigException(
          "the policy '"
              + key
              + "' cannot be created: "
              + Secrets.redactor(factory.settings(), own).apply(UntrustedText.describe(e)));
    }
  }

  private List<String> names() {
    return ImmutableList.copyOf(
        Iterables.concat(EngineSettings.POLICY_NAMES, catalog().factories().keySet()));
  }

  private static String nameOf(ScalingPolicyFactory factory) {
    String name = Ascii.toLowerCase(Strings.nullToEmpty(factory.name()));
    checkState(!EngineSettings.POLICY_NAMES.contains(name), "'%s' is a built-in policy", name);
    return name;
  }
}
