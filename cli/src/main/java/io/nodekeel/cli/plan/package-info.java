/** {@code nodekeel plan}: what the autoscaler would do now. */
@NullMarked
package io.nodekeel.cli.plan;

import org.jspecify.annotations.NullMarked;
