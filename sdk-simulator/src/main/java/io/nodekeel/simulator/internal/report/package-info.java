/** The event log and the web page that show a replay. */
@NullMarked
package io.nodekeel.simulator.internal.report;

import org.jspecify.annotations.NullMarked;
