/** Translates one pod or node, with the objects that it refers to, into the planner's model. */
@NullMarked
package io.nodekeel.kubernetes.internal.translate;

import org.jspecify.annotations.NullMarked;
