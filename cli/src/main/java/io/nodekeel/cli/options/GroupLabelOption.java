package io.nodekeel.cli.options;

import static java.util.Objects.requireNonNullElse;

import io.nodekeel.api.cluster.NodeLabels;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a command that has no provider tells which group a node is in. */
public final class GroupLabelOption {
  @Option(
      names = "--group-label",
      paramLabel = "LABEL",
      description =
          "The node label that names its group; " + NodeLabels.NODE_GROUP + " by default.")
  private @Nullable String label;

  boolean isGiven() {
    return label != null;
  }

  public String label() {
    return requireNonNullElse(label, NodeLabels.NODE_GROUP);
  }
}
