/** Reading CSV tables as people and spreadsheets save them. */
@NullMarked
package io.nodekeel.simulator.internal.csv;

import org.jspecify.annotations.NullMarked;
