/** Evaluates the CEL selectors of devices as Kubernetes does. */
@NullMarked
package io.nodekeel.kubernetes.internal.cel;

import org.jspecify.annotations.NullMarked;
