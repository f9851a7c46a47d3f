/**
 * What a scaling policy is given, and what it answers.
 *
 * <p>{@link io.nodekeel.api.policy.ScalingPolicy} is the only interface here for others to
 * implement, and gains only default methods. The rest may gain abstract ones in any release.
 */
@NullMarked
package io.nodekeel.api.policy;

import org.jspecify.annotations.NullMarked;
