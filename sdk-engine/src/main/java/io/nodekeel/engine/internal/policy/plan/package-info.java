/**
 * The state that the default policy's steps share, and the one place that turns purchases into
 * growth.
 */
@NullMarked
package io.nodekeel.engine.internal.policy.plan;

import org.jspecify.annotations.NullMarked;
