/** The {@code status} command, and finding what a running autoscaler reports. */
@NullMarked
package io.nodekeel.cli.status;

import org.jspecify.annotations.NullMarked;
