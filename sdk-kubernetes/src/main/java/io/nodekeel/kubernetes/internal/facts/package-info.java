/** Reduces each Kubernetes object, on its own, to the few immutable facts that planning needs. */
@NullMarked
package io.nodekeel.kubernetes.internal.facts;

import org.jspecify.annotations.NullMarked;
