/** {@code nodekeel explain}: why one pod waits or one node stays. */
@NullMarked
package io.nodekeel.cli.explain;

import org.jspecify.annotations.NullMarked;
