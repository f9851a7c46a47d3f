package io.nodekeel.kubernetes.internal.objects;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.api.model.PodResourceClaim;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.PodStatus;
import io.nodekeel.kubernetes.internal.kind.ParseContext;
import java.util.HashMap;
import java.util.Map;

/**
 * The keys of the ResourceClaims that a pod uses.
 *
 * @param madeFrom by claim, the template that it was made from
 * @param templates those of the ResourceClaimTemplates whose claims are yet to be made
 * @param forResources the claim that the scheduler made for its extended resources; empty if none
 */
public record ClaimReferences(
    ImmutableList<String> claims,
    ImmutableMap<String, String> madeFrom,
    ImmutableList<String> templates,
    String forResources) {

  private static final ClaimReferences NONE =
      new ClaimReferences(ImmutableList.of(), ImmutableMap.of(), ImmutableList.of(), "");

  public static ClaimReferences read(PodSpec spec, PodStatus status, ParseContext context) {
    var extended = status.getExtendedResourceClaimStatus();
    if (spec.getResourceClaims().isEmpty() && extended == null) {
      return NONE;
    }
    Map<String, String> made = new HashMap<>();
    status
        .getResourceClaimStatuses()
        .forEach(each -> made.put(each.getName(), nullToEmpty(each.getResourceClaimName())));
    ImmutableSet.Builder<String> claims = ImmutableSet.builder();
    ImmutableMap.Builder<String, String> madeFrom = ImmutableMap.builder();
    ImmutableList.Builder<String> templates = ImmutableList.builder();
    for (PodResourceClaim entry : spec.getResourceClaims()) {
      String name =
          entry.getResourceClaimName() != null
              ? entry.getResourceClaimName()
              : made.get(entry.getName());
      if (name == null) {
        templates.add(context.sibling(nullToEmpty(entry.getResourceClaimTemplateName())));
      } else if (!name.isEmpty()) {
        // A status without a name says that no claim was needed.
        claims.add(context.sibling(name));
        if (entry.getResourceClaimTemplateName() != null) {
          madeFrom.put(
              context.sibling(name),
              context.text(context.sibling(entry.getResourceClaimTemplateName())));
        }
      }
    }
    return new ClaimReferences(
        claims.build().asList(),
        madeFrom.buildKeepingLast(),
        templates.build(),
        extended == null ? "" : context.sibling(extended.getResourceClaimName()));
  }

  public boolean isEmpty() {
    return claims.isEmpty() && templates.isEmpty();
  }
}
