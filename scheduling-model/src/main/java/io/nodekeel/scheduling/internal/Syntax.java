package io.nodekeel.scheduling.internal;

/** The regular expressions that the CRDs and the Java checks share. */
public final class Syntax {
  public static final String OBJECT_NAME =
      "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";

  public static final String SUBGROUP_NAME = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$";

  public static final String LABEL_KEY =
      "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?"
          + "(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$";
  public static final int LABEL_KEY_LENGTH = 316;

  public static final String PROMETHEUS_DURATION =
      "^(0|(([0-9]+)y)?(([0-9]+)w)?(([0-9]+)d)?(([0-9]+)h)?(([0-9]+)m)?(([0-9]+)s)?"
          + "(([0-9]+)ms)?)$";

  public static final String QUANTITY =
      "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))"
          + "(([KMGTPE]i)|[numkMGTPE]|([eE](\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$";

  private Syntax() {}

  /** What a string that does not match a pattern is not, in words where we have them. */
  public static String describeMismatch(String pattern) {
    return switch (pattern) {
      case OBJECT_NAME -> "is not a name of lower-case letters, digits, and inner hyphens and dots";
      case SUBGROUP_NAME -> "is not a name of lower-case letters, digits and inner hyphens";
      case LABEL_KEY -> "is not a label key such as topology.kubernetes.io/zone";
      case PROMETHEUS_DURATION -> "is not a Prometheus duration such as 2w or 1d12h";
      case QUANTITY -> "is not a quantity such as 500m or 2Gi";
      default -> "does not match " + pattern;
    };
  }
}
