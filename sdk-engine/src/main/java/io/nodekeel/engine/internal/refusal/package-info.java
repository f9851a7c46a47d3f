/** Pods that fit a node in our model, and that the scheduler refuses all the same. */
@NullMarked
package io.nodekeel.engine.internal.refusal;

import org.jspecify.annotations.NullMarked;
