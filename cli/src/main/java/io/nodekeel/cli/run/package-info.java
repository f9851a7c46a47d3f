/** {@code nodekeel run}: the autoscaler as a process. */
@NullMarked
package io.nodekeel.cli.run;

import org.jspecify.annotations.NullMarked;
