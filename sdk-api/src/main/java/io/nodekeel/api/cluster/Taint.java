package io.nodekeel.api.cluster;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import java.util.List;

/** A Kubernetes node taint. Immutable. */
public record Taint(String key, String value, Effect effect) {
  /** The key of every taint that Nodekeel sets. It removes no other. */
  public static final String OWN_KEY = "nodekeel.io/closed";

  /** On a node that a policy has closed to new pods. */
  public static final Taint CLOSED = new Taint(OWN_KEY, "closed", Effect.NO_SCHEDULE);

  /** On a node that is being drained and deleted. */
  public static final Taint REMOVING = new Taint(OWN_KEY, "removing", Effect.NO_SCHEDULE);

  /** What a taint does to pods that do not tolerate it. Kubernetes has just these. */
  public enum Effect {
    NO_SCHEDULE("NoSchedule"),
    PREFER_NO_SCHEDULE("PreferNoSchedule"),
    NO_EXECUTE("NoExecute");

    private final String kubernetesName;

    Effect(String kubernetesName) {
      this.kubernetesName = kubernetesName;
    }

    /** Reads the Kubernetes spelling, such as {@code NoSchedule}, in any letter case. */
    public static Effect parse(String text) {
      for (Effect effect : values()) {
        if (Ascii.equalsIgnoreCase(effect.kubernetesName, text)) {
          return effect;
        }
      }
      throw new IllegalArgumentException(
          "a taint's effect is NoSchedule, PreferNoSchedule or NoExecute, not '" + text + "'");
    }

    @Override
    public String toString() {
      return kubernetesName;
    }
  }

  public Taint {
    checkArgument(!key.isEmpty(), "a taint needs a key");
    requireNonNull(value);
    requireNonNull(effect);
  }

  /** Reads {@code key=value:Effect} or {@code key:Effect}. */
  public static Taint parse(String text) {
    int colon = text.lastIndexOf(':');
    checkArgument(colon >= 0, "a taint is written key=value:Effect, not '%s'", text);
    Effect effect = Effect.parse(text.substring(colon + 1).strip());
    List<String> pair =
        Splitter.on('=').limit(2).trimResults().splitToList(text.substring(0, colon));
    return new Taint(pair.get(0), pair.size() == 2 ? pair.get(1) : "", effect);
  }

  @Override
  public String toString() {
    return key + (value.isEmpty() ? "" : "=" + value) + ":" + effect;
  }
}
