/** Every economic constant and judgement of the default policy. Nothing here changes a plan. */
@NullMarked
package io.nodekeel.engine.internal.policy.cost;

import org.jspecify.annotations.NullMarked;
