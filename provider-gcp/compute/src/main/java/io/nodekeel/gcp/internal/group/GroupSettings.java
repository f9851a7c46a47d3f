package io.nodekeel.gcp.internal.group;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import io.nodekeel.api.config.ConfigException;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.gcp.internal.api.GroupName;
import io.nodekeel.gcp.internal.price.Prices;
import io.nodekeel.gcp.internal.template.VmSpec;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What the user says of one group: under its id or name, or else under {@code group-defaults}. */
public record GroupSettings(
    int minSize,
    int maxSize,
    Optional<String> minSizeOrigin,
    Optional<Double> pricePerHour,
    boolean allowGke) {
  private static final Setting<List<String>> PREFIXES =
      Setting.of(
          "name-prefixes",
          "Opts in the groups whose names start with one of these.",
          "a list of beginnings of names, without wildcards",
          text -> listOf(text, prefix -> prefix.matches("[a-z][-a-z0-9]*")));
  private static final Setting<Integer> MIN_SIZE =
      Setting.integer("min-size", "The fewest nodes.", 0).withDefault("0");
  private static final Setting<Integer> MAX_SIZE =
      Setting.integer("max-size", "The most nodes. Giving it for a group opts that group in.", 0);
  private static final Setting<Double> PRICE =
      Setting.of(
          "price-per-hour",
          "The price of one node, in US dollars if any group's price is looked up.",
          "a number that is not negative, such as 3.50",
          text -> {
            double price = new BigDecimal(text).doubleValue();
            checkArgument(price >= 0 && Double.isFinite(price));
            return price;
          });
  private static final Setting<Boolean> ALLOW_GKE =
      Setting.flag(
              "allow-gke", "Whether to scale a group of a GKE node pool whose autoscaling is off.")
          .withDefault("false");
  private static final ImmutableList<Setting<?>> OF_A_GROUP =
      ImmutableList.of(MIN_SIZE, MAX_SIZE, PRICE, ALLOW_GKE);

  public static final ImmutableList<Setting<?>> ALL =
      ImmutableList.<Setting<?>>builder()
          .add(PREFIXES)
          .addAll(under("groups.*."))
          .addAll(under("group-defaults."))
          .build();

  /** Reads a list that is not empty. */
  public static List<String> listOf(String text, Predicate<String> valid) {
    List<String> items =
        Splitter.on(',').trimResults().omitEmptyStrings().splitToStream(text).distinct().toList();
    checkArgument(!items.isEmpty() && items.stream().allMatch(valid));
    return items;
  }

  public static void validateDefaults(Settings provider) {
    if (provider.find(PREFIXES).isPresent()
        && provider.section("group-defaults").find(MAX_SIZE).isEmpty()) {
      throw new ConfigException("provider.name-prefixes needs provider.group-defaults.max-size");
    }
  }

  /** Empty if the group is not opted in. */
  static Optional<GroupSettings> of(GroupName group, Settings provider) {
    Settings own =
        provider
            .section("groups." + group.name())
            .overriddenBy(provider.section("groups." + GcpGroup.idOf(group)));
    if (own.find(MAX_SIZE).isEmpty()
        && provider.find(PREFIXES).orElse(List.of()).stream().noneMatch(group.name()::startsWith)) {
      return Optional.empty();
    }
    Settings all = provider.section("group-defaults").overriddenBy(own);
    return Optional.of(
        new GroupSettings(
            all.get(MIN_SIZE),
            all.get(MAX_SIZE),
            all.origin(MIN_SIZE),
            all.find(PRICE),
            all.get(ALLOW_GKE)));
  }

  /** The user's price, or else the one that is looked up. */
  OptionalDouble priceOf(GroupName name, Optional<VmSpec> vm, Optional<Prices> prices) {
    return pricePerHour
        .map(OptionalDouble::of)
        .or(() -> prices.flatMap(listed -> vm.map(known -> listed.perHour(name.location(), known))))
        .orElse(OptionalDouble.empty());
  }

  /** Throws {@link ConfigException} if there are settings for a group that is not among these. */
  static void validateNames(Settings provider, List<GroupName> groups) {
    provider.validateNames(
        under("groups.*."),
        "managed instance group",
        groups.stream().flatMap(group -> Stream.of(group.name(), GcpGroup.idOf(group))).toList());
  }

  private static List<Setting<?>> under(String prefix) {
    return Lists.transform(OF_A_GROUP, setting -> setting.under(prefix));
  }
}
