/** The gang source for Volcano: its PodGroups, its queues, and Jobs that have no pods yet. */
@NullMarked
package io.nodekeel.kubernetes.internal.volcano;

import org.jspecify.annotations.NullMarked;
