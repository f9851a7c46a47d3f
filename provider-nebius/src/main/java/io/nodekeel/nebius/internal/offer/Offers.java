package io.nodekeel.nebius.internal.offer;

import io.nodekeel.api.provider.CloudException;
import io.nodekeel.api.provider.GroupState;
import io.nodekeel.nebius.internal.rpc.BestEffortCache;
import io.nodekeel.nebius.internal.rpc.NebiusApi;
import io.nodekeel.nebius.internal.rpc.Project;
import io.nodekeel.nebius.internal.wire.billing.PricingPolicy;
import io.nodekeel.nebius.internal.wire.billing.PricingPolicyStatus.SchedulingState;
import io.nodekeel.nebius.internal.wire.mk8s.NodeTemplate;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Tells the engine what a group's next node is, costs, and whether it can be had. Thread-safe. */
public final class Offers {
  /** A reading that scaling can do without, and what is lost without it. */
  public record Probe(String subject, String loss, Call call) {}

  /** Throws if the reading fails. */
  @FunctionalInterface
  public interface Call {
    void run() throws CloudException;
  }

  private final Templates templates;
  private final Prices prices;
  private final Optional<CapacityHints> hints;
  private final BestEffortCache<String, PricingPolicy> policies;

  public Offers(
      NebiusApi api,
      Project project,
      Optional<String> region,
      Prices.Kind priceKind,
      boolean withHints,
      Clock clock) {
    templates = new Templates(api, project, region, clock);
    prices = new Prices(api, project, priceKind, clock);
    hints =
        withHints
            ? Optional.of(new CapacityHints(api.optional(), project, templates, clock))
            : Optional.empty();
    policies = BestEffortCache.expiring("state", api.optional()::pricingPolicy, clock);
  }

  /**
   * Sets the template, capacity type, quota pool and capacity hint.
   *
   * @param inBlocks whether some instance of the group sits in a capacity block
   */
  public void describe(
      String groupId, NodeTemplate template, boolean inBlocks, GroupState.Builder state)
      throws CloudException {
    state.capacityType(Templates.capacityTypeOf(template));
    templates.shapeOf(groupId, template).ifPresent(state::template);
    templates.quotaPoolOf(template).ifPresent(state::quotaPool);
    if (hints.isPresent()) {
      hints.get().nodesLike(template, inBlocks).ifPresent(state::capacityHint);
    }
  }

  /** What the user has to install before such a node offers the GPUs that its template promises. */
  public static Optional<String> gpuPrerequisite(NodeTemplate template) {
    if (!template.getResources().getPlatform().startsWith("gpu-")) {
      return Optional.empty();
    } else if (template.getGpuSettings().getDra()) {
      return Optional.of(
          "they are offered through DRA, so NVIDIA's DRA driver must run on its nodes");
    }
    return template.getGpuSettings().getDriversPreset().isEmpty()
        ? Optional.of("its image has no drivers, so NVIDIA's GPU Operator must run on its nodes")
        : Optional.empty();
  }

  public Optional<Double> pricePerHour(NodeTemplate template) throws CloudException {
    return prices.perHour(template);
  }

  /** Why Nebius would start no instance from this template now. */
  public Optional<String> obstacle(NodeTemplate template) throws CloudException {
    String policyId = template.getSpotPricingPolicy().getId();
    return policyId.isEmpty()
        ? Optional.empty()
        : policies
            .get(policyId)
            .filter(
                policy ->
                    policy.getStatus().getSchedulingState()
                        == SchedulingState.SCHEDULING_STATE_BLOCKED)
            .map(policy -> "the Spot price is above the cap of its pricing policy " + policyId);
  }

  /**
   * The readings that go into the offer of such a node.
   *
   * @param priceGiven whether the settings give its price
   */
  public List<Probe> probes(NodeTemplate template, boolean priceGiven) {
    List<Probe> probes = new ArrayList<>();
    probes.add(
        new Probe(
            "reading platforms",
            "a node's size is taken from its preset's name, and a quota error backs off only one group",
            () -> templates.probe(template)));
    if (prices.isOn() && !priceGiven) {
      probes.add(
          new Probe(
              "reading prices",
              "groups have no price unless 'price-per-hour' gives one",
              () -> prices.probe(template)));
    }
    String policyId = template.getSpotPricingPolicy().getId();
    if (!policyId.isEmpty()) {
      probes.add(
          new Probe(
              "reading pricing policies",
              "a group whose cap is below the Spot price is tried in vain",
              () -> policies.lookUp(policyId)));
    }
    hints.ifPresent(
        source -> {
          probes.add(
              new Probe(
                  "reading capacity advice",
                  "a stockout shows only after minutes of trying. It needs the tenant's viewer role",
                  () -> source.probeAdvice(template)));
          probes.add(
              new Probe(
                  "reading quotas",
                  "an exhausted quota shows only by trying. It needs the tenant's viewer role",
                  source::probeQuotas));
        });
    return probes;
  }
}
