package io.nodekeel.engine.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.nodekeel.api.cluster.NodeShape;
import io.nodekeel.api.config.Setting;
import io.nodekeel.api.config.Settings;
import io.nodekeel.api.internal.gpu.GpuModelLabels;
import java.util.Collection;
import java.util.List;

/** The limits on cost and on GPU models. */
public record LimitSettings(ImmutableList<CostLimit> costs, ImmutableList<ModelLimit> models) {
  private static final Splitter ITEMS = Splitter.on(',').trimResults().omitEmptyStrings();
  private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();

  private static final Setting<Double> MAX_COST =
      ValueSettings.money("limits.max-cost-per-hour", "The most that all managed nodes may cost.");
  private static final Setting<List<CostLimit>> MAX_GROUP_COST =
      Setting.of(
          "limits.max-group-cost-per-hour",
          "The most that some groups may cost together.",
          "a list of AMOUNT for GROUPS, such as 200 for h100-* a100",
          text -> ITEMS.splitToStream(text).map(CostLimit::parse).toList());
  private static final Setting<List<ModelLimit>> MAX_MODEL_GPUS =
      Setting.of(
          "limits.max-gpus-by-model",
          "The most GPUs of each model.",
          "a list of MODEL=COUNT, such as H100=64",
          text -> ITEMS.splitToStream(text).map(ModelLimit::parse).toList());

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(MAX_COST, MAX_GROUP_COST, MAX_MODEL_GPUS);

  /**
   * The most that some groups may cost in an hour.
   *
   * @param name how a message refers to the limit
   * @param groups ids, or the start of ids followed by a star
   */
  public record CostLimit(String name, double perHour, ImmutableList<String> groups) {
    static CostLimit parse(String text) {
      List<String> words = WORDS.splitToList(text);
      checkArgument(words.size() > 2 && words.get(1).equals("for"));
      List<String> groups = words.subList(2, words.size());
      checkArgument(groups.stream().allMatch(group -> group.matches("[^*]*\\*?")));
      return new CostLimit(
          MAX_GROUP_COST + " (" + String.join(" ", words) + ")",
          ValueSettings.parseMoney(words.get(0)),
          ImmutableList.copyOf(groups));
    }

    public boolean covers(String groupId) {
      return groups.stream().anyMatch(pattern -> matches(pattern, groupId));
    }

    /** The names in it that stand for none of these groups. */
    public List<String> unmatchedBy(Collection<String> groupIds) {
      return groups.stream()
          .filter(pattern -> groupIds.stream().noneMatch(id -> matches(pattern, id)))
          .toList();
    }

    private static boolean matches(String pattern, String groupId) {
      return pattern.endsWith("*")
          ? groupId.regionMatches(true, 0, pattern, 0, pattern.length() - 1)
          : groupId.equalsIgnoreCase(pattern);
    }
  }

  /** The most GPUs of one model. */
  public record ModelLimit(String model, int gpus) {
    private static final CharMatcher PUNCTUATION = CharMatcher.anyOf("-_. ");

    static ModelLimit parse(String text) {
      List<String> sides = Splitter.on('=').trimResults().splitToList(text);
      checkArgument(sides.size() == 2);
      checkArgument(sides.get(0).matches("\\w[\\w. -]{0,62}") && sides.get(1).matches("\\d{1,9}"));
      return new ModelLimit(sides.get(0), Integer.parseInt(sides.get(1)));
    }

    /** How a message refers to the limit. */
    public String name() {
      return MAX_MODEL_GPUS + " (" + model + "=" + gpus + ")";
    }

    /** Whole words are compared, so H100 matches nvidia-h100-80gb, and L4 does not match L40S. */
    public boolean covers(NodeShape node) {
      return GpuModelLabels.valuesIn(node.labels())
          .anyMatch(label -> words(label).contains(words(model)));
    }

    private static String words(String name) {
      return " " + PUNCTUATION.trimAndCollapseFrom(Ascii.toLowerCase(name), ' ') + " ";
    }
  }

  public static LimitSettings of(Settings settings) {
    ImmutableList.Builder<CostLimit> costs = ImmutableList.builder();
    settings
        .find(MAX_COST)
        .ifPresent(most -> costs.add(new CostLimit(MAX_COST.key(), most, ImmutableList.of("*"))));
    settings.find(MAX_GROUP_COST).ifPresent(costs::addAll);
    return new LimitSettings(
        costs.build(), ImmutableList.copyOf(settings.find(MAX_MODEL_GPUS).orElse(List.of())));
  }

  public boolean isEmpty() {
    return costs.isEmpty() && models.isEmpty();
  }
}
