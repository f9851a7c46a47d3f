/** Calls to Compute Engine, shared with the machine pool controller. */
@NullMarked
package io.nodekeel.gcp.internal.api;

import org.jspecify.annotations.NullMarked;
