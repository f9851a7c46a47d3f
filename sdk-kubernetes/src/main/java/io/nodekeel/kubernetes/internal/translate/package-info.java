/**
 * Joins the facts of many objects into the planner's cluster state, redoing only what has changed.
 */
@NullMarked
package io.nodekeel.kubernetes.internal.translate;

import org.jspecify.annotations.NullMarked;
