/** The {@code default} policy, as an ordered list of steps. */
@NullMarked
package io.nodekeel.engine.internal.policy;

import org.jspecify.annotations.NullMarked;
