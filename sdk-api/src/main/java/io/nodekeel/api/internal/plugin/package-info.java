/** Finding providers and policies on the class path. */
@NullMarked
package io.nodekeel.api.internal.plugin;

import org.jspecify.annotations.NullMarked;
