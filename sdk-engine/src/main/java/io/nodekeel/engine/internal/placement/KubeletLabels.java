package io.nodekeel.engine.internal.placement;

import io.nodekeel.api.cluster.NodeLabels;
import java.util.LinkedHashMap;
import java.util.Map;

/** The labels that every kubelet sets, which templates seldom spell out. */
public final class KubeletLabels {
  public static final String ARCH = "kubernetes.io/arch";
  public static final String USUAL_ARCH = "amd64";
  private static final String OS = "kubernetes.io/os";
  private static final String OLD_PREFIX = "beta.";

  private KubeletLabels() {}

  /**
   * The template's labels and the kubelet's. The hostname is empty, so that no selector for a real
   * host matches it.
   */
  static Map<String, String> addedTo(Map<String, String> template) {
    Map<String, String> labels = new LinkedHashMap<>(template);
    labels.put(NodeLabels.HOSTNAME, "");
    addBothSpellings(labels, OS, "linux");
    addBothSpellings(labels, ARCH, USUAL_ARCH);
    return labels;
  }

  private static void addBothSpellings(Map<String, String> labels, String key, String usual) {
    String value = labels.getOrDefault(key, labels.getOrDefault(OLD_PREFIX + key, usual));
    labels.putIfAbsent(key, value);
    labels.putIfAbsent(OLD_PREFIX + key, value);
  }
}
