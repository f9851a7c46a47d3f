/** What a replay did over time, and the web page that shows it. */
@NullMarked
package io.nodekeel.simulator.internal.report;

import org.jspecify.annotations.NullMarked;
