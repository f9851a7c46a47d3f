package io.nodekeel.scheduling.constants;

/** The names of the binder's built-in plugins and of their arguments. */
public final class BinderPlugins {
  /** The plugin that binds volumes. */
  public static final String VOLUME_BINDING = "volumebinding";

  /** The plugin that binds DRA claims. */
  public static final String DYNAMIC_RESOURCES = "dynamicresources";

  /** The plugin that hands out shared GPUs. */
  public static final String GPU_SHARING = "gpusharing";

  /** The plugin for HAMi-core, which is off by default. */
  public static final String HAMI_CORE = "hamicore";

  /** The argument that limits the wait for volumes or claims. */
  public static final String BIND_TIMEOUT_SECONDS = "bindTimeoutSeconds";

  /** The argument that makes GPU sharing use CDI. */
  public static final String CDI_ENABLED = "cdiEnabled";

  private BinderPlugins() {}
}
