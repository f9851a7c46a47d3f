/** The reasons to take a node out of service, and the one routine that removes it. */
@NullMarked
package io.nodekeel.engine.internal.policy.disruption;

import org.jspecify.annotations.NullMarked;
