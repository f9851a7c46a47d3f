/** The cache of a cluster's objects, and the planner's state that is kept up to date from it. */
@NullMarked
package io.nodekeel.kubernetes.internal.view;

import org.jspecify.annotations.NullMarked;
