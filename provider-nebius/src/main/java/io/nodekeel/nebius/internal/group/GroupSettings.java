package io.nodekeel.nebius.internal.group;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.nebius.internal.offer.Prices;
import java.util.Collection;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the user says of one group: under {@code groups.} and its id or name, or else under {@code
 * group-defaults}.
 *
 * @param named whether the group itself is opted in, so that a reason not to use it is an error
 */
public record GroupSettings(
    Optional<Integer> minSize,
    Optional<Integer> maxSize,
    Optional<String> boundsOrigin,
    boolean adopt,
    boolean handBack,
    boolean strict,
    Optional<Double> pricePerHour,
    boolean named) {
  /** The most nodes that Nebius allows in a group. */
  static final int CEILING = 100;

  private static final Setting<Integer> MIN_SIZE =
      size("min-size", "The fewest nodes; else the adopted minimum, or 0.");
  private static final Setting<Integer> MAX_SIZE =
      size("max-size", "The most nodes. Giving it opts in a group of fixed size.");
  private static final Setting<Boolean> ADOPT =
      Setting.flag(
              "adopt",
              "Whether to take the group over, which TURNS OFF Nebius's autoscaler for it.")
          .withDefault("false");
  private static final Setting<Boolean> HAND_BACK =
      Setting.flag("hand-back", "Whether to return an adopted group to Nebius's autoscaler.")
          .withDefault("false");
  private static final Setting<Boolean> STRICT =
      Setting.flag("strict", "Whether never to shrink while a protected pod runs in the group.")
          .withDefault("false");
  private static final Setting<Double> PRICE =
      Setting.of(
          "price-per-hour",
          "The price of one node, in place of the calculator's.",
          "a number that is not negative, such as 3.50",
          Prices::parse);

  private static final ImmutableList<Setting<?>> PER_GROUP = allUnder("groups.*.");

  public static final ImmutableList<Setting<?>> ALL =
      ImmutableList.copyOf(Iterables.concat(PER_GROUP, allUnder("group-defaults.")));

  static GroupSettings of(GroupResource group, Settings provider) {
    Settings own =
        provider
            .section("groups." + group.name())
            .overriddenBy(provider.section("groups." + group.id()));
    Settings all = provider.section("group-defaults").overriddenBy(own);
    return new GroupSettings(
        all.find(MIN_SIZE),
        all.find(MAX_SIZE),
        all.origin(MIN_SIZE).or(() -> all.origin(MAX_SIZE)),
        all.get(ADOPT),
        all.get(HAND_BACK),
        all.get(STRICT),
        all.find(PRICE),
        own.find(MIN_SIZE).isPresent() || own.find(MAX_SIZE).isPresent() || own.get(ADOPT));
  }

  /** Throws {@link ConfigException} if there are settings for a group that is not among these. */
  static void validateNames(Settings provider, Collection<GroupResource> groups) {
    provider.validateNames(
        PER_GROUP,
        "node group",
        groups.stream().flatMap(group -> Stream.of(group.name(), group.id())).toList());
  }

  private static Setting<Integer> size(String key, String description) {
    return Setting.of(
        key,
        description,
        "a whole number from 0 to " + CEILING,
        text -> {
          int size = Integer.parseInt(text);
          checkArgument(size >= 0 && size <= CEILING);
          return size;
        });
  }

  private static ImmutableList<Setting<?>> allUnder(String prefix) {
    return Stream.of(MIN_SIZE, MAX_SIZE, ADOPT, HAND_BACK, STRICT, PRICE)
        .<Setting<?>>map(setting -> setting.under(prefix))
        .collect(toImmutableList());
  }
}
