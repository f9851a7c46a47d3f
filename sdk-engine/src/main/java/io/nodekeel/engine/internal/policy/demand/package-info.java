/** Demand that has no pods: capacity requests, group minimums and spare nodes. */
@NullMarked
package io.nodekeel.engine.internal.policy.demand;

import org.jspecify.annotations.NullMarked;
