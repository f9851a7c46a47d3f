package io.nodekeel.scheduling.validation;

import static com.google.common.base.Strings.nullToEmpty;
import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableList;
import io.nodekeel.scheduling.internal.Forest;
import io.nodekeel.scheduling.internal.SubGroupTree;
import io.nodekeel.scheduling.internal.Syntax;
import io.nodekeel.scheduling.model.podgroup.PodGroupSpec;
import io.nodekeel.scheduling.model.podgroup.SubGroup;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rules for a PodGroup. A fault in its structure is reported alone; the others accumulate. */
final class PodGroupRules {
  private static final Pattern NAME = Pattern.compile(Syntax.SUBGROUP_NAME);
  private static final String MIN_MEMBER = "minMember";
  private static final String MIN_SUB_GROUP = "minSubGroup";
  private static final String BOTH_MINIMUMS = "minMember and minSubGroup are mutually exclusive";

  private final ValidationResult.Collector found;
  private final boolean isUpdate;
  private final boolean allowsZeroMinimums;

  PodGroupRules(ValidationResult.Collector found, boolean isUpdate, boolean allowsZeroMinimums) {
    this.found = found;
    this.isUpdate = isUpdate;
    this.allowsZeroMinimums = allowsZeroMinimums;
  }

  void check(PodGroupSpec spec) {
    if (spec.getMinMember() != null && spec.getMinSubGroup() != null) {
      found.error(FieldPath.SPEC.field(MIN_SUB_GROUP), BOTH_MINIMUMS);
      return;
    }
    SubGroupTree tree;
    try {
      tree = new SubGroupTree(spec.getSubGroups());
    } catch (SubGroupTree.Malformed e) {
      found.error(subGroupAt(e.position).field(e.field), nullToEmpty(e.getMessage()));
      return;
    }
    List<SubGroup> byName =
        ImmutableList.sortedCopyOf(comparing(SubGroup::getName), spec.getSubGroups());
    for (SubGroup subGroup : byName) {
      if (subGroup.getMinMember() != null && subGroup.getMinSubGroup() != null) {
        found.error(
            subGroupAt(tree.positionOf(subGroup.getName())).field(MIN_SUB_GROUP),
            subject(subGroup) + " sets both minimums: " + BOTH_MINIMUMS);
        return;
      }
    }
    for (SubGroup subGroup : byName) {
      checkSubGroup(
          subGroup,
          subGroupAt(tree.positionOf(subGroup.getName())),
          tree.forest().childrenOf(subGroup.getName()).size());
    }
    checkTopLevel(spec, tree.forest().childrenOf(Forest.ROOT).size());
  }

  private void checkSubGroup(SubGroup subGroup, FieldPath path, int children) {
    String subject = subject(subGroup);
    if (!NAME.matcher(subGroup.getName()).matches()) {
      found.error(
          path.field("name"),
          subject + " must be named with lower-case letters, digits and inner hyphens");
    }
    checkNotNegative(path.field(MIN_MEMBER), subGroup.getMinMember());
    checkNotNegative(path.field(MIN_SUB_GROUP), subGroup.getMinSubGroup());
    if (children == 0) {
      if (subGroup.getMinSubGroup() != null) {
        found.error(
            path.field(MIN_SUB_GROUP), subject + " is a leaf, so it cannot set minSubGroup");
      }
      if (subGroup.getMinMember() == null) {
        found.error(path.field(MIN_MEMBER), subject + " is a leaf, so it needs minMember");
      }
      return;
    }
    if (subGroup.getMinMember() != null) {
      // Older releases of KAI wrote such objects, and they must stay editable.
      BiConsumer<FieldPath, String> report = isUpdate ? found::warning : found::error;
      report.accept(
          path.field(MIN_MEMBER),
          subject + " has children, so it cannot set minMember; use minSubGroup");
    }
    checkReachable(path, subGroup.getMinSubGroup(), children, "children of " + subject);
  }

  private void checkTopLevel(PodGroupSpec spec, int children) {
    checkTopLevelMinimum(FieldPath.SPEC.field(MIN_MEMBER), spec.getMinMember());
    checkTopLevelMinimum(FieldPath.SPEC.field(MIN_SUB_GROUP), spec.getMinSubGroup());
    checkReachable(FieldPath.SPEC, spec.getMinSubGroup(), children, "top-level subgroups");
    found.checkDuration(FieldPath.SPEC.field("preemptionDelay"), spec.getPreemptionDelay());
    found.checkDuration(
        FieldPath.SPEC.field("stalenessGracePeriod"), spec.getStalenessGracePeriod());
  }

  private void checkTopLevelMinimum(FieldPath path, @Nullable Integer minimum) {
    checkNotNegative(path, minimum);
    if (minimum != null && minimum == 0 && !allowsZeroMinimums) {
      found.error(path, "must be at least 1; 0 needs KAI API v0.1.2 or later");
    }
  }

  private void checkNotNegative(FieldPath path, @Nullable Integer minimum) {
    if (minimum != null && minimum < 0) {
      found.error(path, "cannot be negative");
    }
  }

  private void checkReachable(
      FieldPath owner, @Nullable Integer minSubGroup, int children, String whose) {
    if (minSubGroup != null && minSubGroup > children) {
      found.warning(
          owner.field(MIN_SUB_GROUP),
          "minSubGroup "
              + minSubGroup
              + " exceeds the number of "
              + whose
              + " ("
              + children
              + "), so it cannot be met");
    }
  }

  private static String subject(SubGroup subGroup) {
    return "subgroup \"" + subGroup.getName() + "\"";
  }

  private static FieldPath subGroupAt(int position) {
    return FieldPath.SPEC.field("subGroups").index(position);
  }
}
