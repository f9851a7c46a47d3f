package io.nodekeel.simulator.internal.faults.world;

/** Everything outside the autoscaler. */
public record World(
    SimulationContext context,
    Scenario scenario,
    Cloud cloud,
    ModelCluster cluster,
    ReplacementCauses causes) {
  /** Draws the groups and the work. */
  public static World draw(SimulationContext context, Cloud cloud) {
    Scenario scenario = Scenario.draw(context, cloud);
    return new World(
        context,
        scenario,
        cloud,
        new ModelCluster(context, cloud, scenario),
        new ReplacementCauses(context));
  }
}
