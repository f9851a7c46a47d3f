package io.nodekeel.simulator.internal.faults.world;

/** Everything outside the autoscaler. */
public record World(Stage stage, Scenario scenario, Cloud cloud, Kubernetes cluster) {
  /** Draws the groups and the work. */
  public static World draw(Stage stage, Cloud cloud) {
    Scenario scenario = Scenario.draw(stage.dice(), cloud);
    return new World(stage, scenario, cloud, new Kubernetes(stage, cloud, scenario));
  }
}
