/** Times that recur: weekly windows, and cron with a duration. */
@NullMarked
package io.nodekeel.engine.internal.schedule;

import org.jspecify.annotations.NullMarked;
