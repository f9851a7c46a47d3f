/** Planning pending pods and gangs in the scheduler's order, within their queues' quotas. */
@NullMarked
package io.nodekeel.engine.internal.policy.scaleup;

import org.jspecify.annotations.NullMarked;
