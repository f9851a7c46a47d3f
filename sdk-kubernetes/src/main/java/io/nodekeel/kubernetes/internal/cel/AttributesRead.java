package io.nodekeel.kubernetes.internal.cel;

import com.google.common.collect.ImmutableSet;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.navigation.CelNavigableExpr;
import java.util.Optional;

/**
 * Finds the attributes on which an expression depends. Like devices differ in their UUIDs, so only
 * this lets one result serve them all.
 */
final class AttributesRead {

  private static final ImmutableSet<String> LOOK_UPS = ImmutableSet.of("_[_]", "_[?_]", "_?._");

  private AttributesRead() {}

  /** Their names without domains; empty if it may read any. */
  static Optional<ImmutableSet<String>> by(CelAbstractSyntaxTree ast) {
    ImmutableSet.Builder<String> names = ImmutableSet.builder();
    for (CelNavigableExpr use :
        CelNavigableAst.fromAst(ast)
            .getRoot()
            .allNodes()
            .filter(node -> node.expr().identOrDefault().name().equals(DeviceVariable.NAME))
            .toList()) {
      Optional<String> field = keyInto(use);
      if (field.isPresent() && !field.get().equals(DeviceVariable.ATTRIBUTES)) {
        continue;
      }
      Optional<String> name =
          field
              .flatMap(any -> use.parent())
              .filter(attributes -> keyInto(attributes).isPresent())
              .flatMap(CelNavigableExpr::parent)
              .flatMap(AttributesRead::keyInto);
      if (name.isEmpty()) {
        return Optional.empty();
      }
      names.add(name.get());
    }
    return Optional.of(names.build());
  }

  /** The constant key by which the node's parent looks into it, if that is what the parent does. */
  private static Optional<String> keyInto(CelNavigableExpr map) {
    CelExpr parent = map.parent().map(CelNavigableExpr::expr).orElse(map.expr());
    if (parent.id() != map.id() && parent.getKind() == CelExpr.ExprKind.Kind.SELECT) {
      return Optional.of(parent.select().field());
    }
    CelExpr.CelCall call = parent.callOrDefault();
    int key = call.function().equals("@in") ? 0 : 1;
    return (key == 0 || LOOK_UPS.contains(call.function()))
            && call.args().get(1 - key).id() == map.id()
            && call.args().get(key).constantOrDefault().getKind() == CelConstant.Kind.STRING_VALUE
        ? Optional.of(call.args().get(key).constant().stringValue())
        : Optional.empty();
  }
}
