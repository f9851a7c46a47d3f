/** Finding room for a set of pods, on nodes that exist or on the cheapest new ones. */
@NullMarked
package io.nodekeel.engine.internal.policy.provisioning;

import org.jspecify.annotations.NullMarked;
