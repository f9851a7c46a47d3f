/** What a replay did over time, and the event log and web page that show it. */
@NullMarked
package io.nodekeel.simulator.internal.report;

import org.jspecify.annotations.NullMarked;
